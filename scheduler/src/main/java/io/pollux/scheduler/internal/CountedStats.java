package io.pollux.scheduler.internal;

import io.pollux.scheduler.RequestStats;
import java.util.Map;

/** The one implementation of {@link RequestStats}: a copy of the counters at one moment. */
public final class CountedStats extends RequestStats {
  private final String name;
  private final int connections;
  private final int inFlight;
  private final int waiting;
  private final long replies;
  private final long streams;
  private final int openStreams;
  private final Map<String, Long> failures;

  CountedStats(
      String name,
      int connections,
      int inFlight,
      int waiting,
      long replies,
      long streams,
      int openStreams,
      Map<String, Long> failures) {
    this.name = name;
    this.connections = connections;
    this.inFlight = inFlight;
    this.waiting = waiting;
    this.replies = replies;
    this.streams = streams;
    this.openStreams = openStreams;
    this.failures = failures;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public int connections() {
    return connections;
  }

  @Override
  public int inFlight() {
    return inFlight;
  }

  @Override
  public int waiting() {
    return waiting;
  }

  @Override
  public long replies() {
    return replies;
  }

  @Override
  public long streams() {
    return streams;
  }

  @Override
  public int openStreams() {
    return openStreams;
  }

  @Override
  public Map<String, Long> failures() {
    return failures;
  }
}

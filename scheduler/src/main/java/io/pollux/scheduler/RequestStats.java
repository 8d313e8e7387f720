package io.pollux.scheduler;

import java.util.Map;

/**
 * What a service or a target is doing. Immutable. It is taken while they work, so its values may be
 * a moment apart.
 *
 * @see Service#stats
 * @see Target#stats
 */
public final class RequestStats {
  private final String name;
  private final int connections;
  private final int inFlight;
  private final int waiting;
  private final long replies;
  private final Map<String, Long> failures;

  RequestStats(String name, int connections, int inFlight, int waiting, Tally tally) {
    this.name = name;
    this.connections = connections;
    this.inFlight = inFlight;
    this.waiting = waiting;
    replies = tally.replies();
    failures = tally.failures();
  }

  /** Returns the address that is served, or that requests go to. */
  public String name() {
    return name;
  }

  /** Returns how many connections are open, and at a target those being opened as well. */
  public int connections() {
    return connections;
  }

  /**
   * Returns how many requests are unfinished at a service, or how many requests and leases have
   * their place on a target's connections.
   */
  public int inFlight() {
    return inFlight;
  }

  /**
   * Returns how many connections a full service has paused, or how many requests wait for a
   * target's.
   */
  public int waiting() {
    return waiting;
  }

  /**
   * Returns how many requests a service has ended, failed or not, or how many a target has got
   * through.
   */
  public long replies() {
    return replies;
  }

  /**
   * Returns how often each reason for failure has come about. Later versions may add reasons.
   *
   * <p>A service has {@code handler}, {@code bad-request}, {@code receive-timeout}, {@code evicted}
   * and {@code refused}. A target has {@code cancelled}, and each {@link Phase} in lower case,
   * alone and followed by {@code -timeout}. It counts an attempt that is then made again, too.
   */
  public Map<String, Long> failures() {
    return failures;
  }

  /** Returns a line for a log. */
  @Override
  public String toString() {
    return name
        + ": "
        + connections
        + " connections, "
        + inFlight
        + " in flight, "
        + waiting
        + " waiting, "
        + replies
        + " replies, failures "
        + failures.entrySet().stream().filter(it -> it.getValue() > 0).toList();
  }
}

package io.pollux.bench.loads;

import io.pollux.core.EventLoop;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Counts a load's replies. One wrong reply or lost connection voids the run. */
public final class Tally {
  private final Histogram latencyNanos = new Histogram(3);
  private int starting;
  private @Nullable Throwable failure;

  /** Announces a client, which must become {@link #ready}. */
  void expect() {
    starting++;
  }

  void ready() {
    starting--;
  }

  void reply(long nanos) {
    latencyNanos.recordValue(nanos);
  }

  void fail(@Nullable Throwable cause) {
    if (failure == null) {
      failure = cause;
    }
  }

  /** Runs the loop until every client has had its first reply. */
  public void awaitReady(EventLoop loop) {
    while (starting > 0) {
      loop.runOnce();
      requireNoFailure();
    }
  }

  public void reset() {
    latencyNanos.reset();
  }

  /** Returns one entry for each reply since the last reset. */
  public Histogram latencies() {
    requireNoFailure();
    return latencyNanos.copy();
  }

  private void requireNoFailure() {
    if (failure != null) {
      throw new IllegalStateException("the load failed", failure);
    }
  }
}

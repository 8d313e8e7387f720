package io.pollux.core.internal.poller;

import java.util.concurrent.atomic.AtomicLong;

/** Lets one report of a repeated error through every ten seconds. For any thread. */
public final class Throttle {
  private static final long INTERVAL_NANOS = 10_000_000_000L;

  private final AtomicLong nextNanos = new AtomicLong();

  /** Reports the error, or else has the loop's log count it. */
  public void report(Loop loop, String what, Throwable cause) {
    if (allows()) {
      loop.report(what, cause);
    } else {
      loop.leaveOut(what);
    }
  }

  public boolean allows() {
    long now = Clock.now();
    long next = nextNanos.get();
    return now >= next && nextNanos.compareAndSet(next, now + INTERVAL_NANOS);
  }
}

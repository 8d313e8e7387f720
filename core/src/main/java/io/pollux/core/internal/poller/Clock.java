package io.pollux.core.internal.poller;

import io.pollux.core.internal.sys.PollSet;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Monotonic nanoseconds that start near zero, so that deadlines compare and saturate plainly. */
public final class Clock {
  /** The deadline that never comes, and the duration that never ends. */
  public static final long NEVER = PollSet.FOREVER;

  private static final long ORIGIN_NANOS = System.nanoTime();

  private Clock() {}

  public static long now() {
    return System.nanoTime() - ORIGIN_NANOS;
  }

  /** Returns the deadline {@code delay} from now. A negative delay counts as zero. */
  public static long after(Duration delay) {
    return plus(now(), nanos(delay));
  }

  /** Adds two values that are not negative, saturating at {@link #NEVER}. */
  public static long plus(long timeNanos, long delayNanos) {
    long sum = timeNanos + delayNanos;
    return sum < 0 ? NEVER : sum;
  }

  /** Converts, saturating at zero and at {@link #NEVER}. */
  public static long nanos(Duration duration) {
    return Math.max(0, TimeUnit.NANOSECONDS.convert(duration));
  }
}

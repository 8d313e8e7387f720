package io.pollux.core.internal.control;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Durations, as settings take them and as messages show them. */
public final class Durations {
  /** A century: for ever, and still safe to add to {@link System#nanoTime}. */
  private static final long NANOS_MAX = TimeUnit.DAYS.toNanos(36_500);

  private Durations() {}

  public static long positiveNanos(Duration value, String name) {
    if (!value.isPositive()) {
      throw new IllegalArgumentException(name + " must be positive, not " + value);
    }
    return nanos(value);
  }

  public static long nanos(Duration value) {
    return Math.clamp(NANOSECONDS.convert(value), 0, NANOS_MAX);
  }

  /** Returns a duration as a message shows it: "250 ms", "10 s". */
  public static String describe(long nanos) {
    long millis = NANOSECONDS.toMillis(nanos);
    return millis > 0 && millis % 1000 == 0 ? millis / 1000 + " s" : millis + " ms";
  }
}

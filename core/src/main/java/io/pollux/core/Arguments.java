package io.pollux.core;

import io.pollux.core.internal.poller.Clock;
import java.time.Duration;

/** Checks of arguments, whose messages name the argument and its value. */
final class Arguments {
  private Arguments() {}

  static int positive(int value, String name) {
    return (int) positive((long) value, name);
  }

  static long positive(long value, String name) {
    if (value <= 0) {
      throw new IllegalArgumentException(name + " must be positive, not " + value);
    }
    return value;
  }

  static long positiveNanos(Duration value, String name) {
    if (!value.isPositive()) {
      throw new IllegalArgumentException(name + " must be positive, not " + value);
    }
    return Clock.nanos(value);
  }

  static int inRange(long value, int min, int max, String name) {
    if (value < min || value > max) {
      throw new IllegalArgumentException(
          "%s must be from %d to %d, not %d".formatted(name, min, max, value));
    }
    return (int) value;
  }
}

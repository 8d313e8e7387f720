package io.pollux.core.internal.control;

/** Checks of settings, whose messages name the setting and its value. */
public final class Checks {
  private Checks() {}

  public static int positive(int value, String name) {
    return (int) positive((long) value, name);
  }

  public static long positive(long value, String name) {
    if (value <= 0) {
      throw new IllegalArgumentException(name + " must be positive, not " + value);
    }
    return value;
  }

  public static int inRange(long value, int min, int max, String name) {
    if (value < min || value > max) {
      throw new IllegalArgumentException(
          "%s must be from %d to %d, not %d".formatted(name, min, max, value));
    }
    return (int) value;
  }

  public static int atLeast(int least, int value, String name) {
    return (int) atLeast(least, (long) value, name);
  }

  public static long atLeast(int least, long value, String name) {
    if (value < least) {
      throw new IllegalArgumentException(name + " must be at least " + least + ", not " + value);
    }
    return value;
  }
}

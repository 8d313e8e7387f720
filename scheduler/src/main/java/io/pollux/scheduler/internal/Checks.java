package io.pollux.scheduler.internal;

/** Checks of settings, whose messages name the setting and its value. */
public final class Checks {
  private Checks() {}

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

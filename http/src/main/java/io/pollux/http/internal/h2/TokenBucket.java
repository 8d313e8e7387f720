package io.pollux.http.internal.h2;

import static java.util.concurrent.TimeUnit.SECONDS;

/**
 * A limit on frames that cost work and carry nothing. Time fills it, and so does useful traffic,
 * which such frames rightly go with.
 */
final class TokenBucket {
  private static final long NANOS_PER_TOKEN = SECONDS.toNanos(1) / 100;

  private final int burst;
  private long filledNanos = System.nanoTime();
  private int tokens;

  TokenBucket(int burst) {
    this.burst = burst;
    tokens = burst;
  }

  void earn(int count) {
    tokens = Math.min(burst, tokens + count);
  }

  /** Returns false if none is left. */
  boolean spend() {
    long due = (System.nanoTime() - filledNanos) / NANOS_PER_TOKEN;
    filledNanos += due * NANOS_PER_TOKEN;
    earn((int) Math.min(burst, due));
    if (tokens == 0) {
      return false;
    }
    tokens--;
    return true;
  }
}

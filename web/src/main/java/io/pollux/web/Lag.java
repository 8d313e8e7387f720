package io.pollux.web;

import io.pollux.core.EventLoop;
import java.time.Duration;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.LongSupplier;

/**
 * Watches a subscriber who is behind. Its clock is the ticks of the subscriber's own loop, each set
 * by the last, so time in which that loop could not send counts as one tick however long it was.
 */
final class Lag {
  private static final Duration TICK = Duration.ofMillis(100);
  private static final int TICKS_PER_ROUND = 10;

  private final EventLoop loop;
  private final LongSupplier backlog;
  private final long limitBytes;
  private int ticks;

  /** What the backlog must be under when this round ends. */
  private long markBytes;

  /** The backlog at the end of a round in which it did not shrink. */
  private volatile long stuckBytes = -1;

  private volatile boolean ended;

  private Lag(EventLoop loop, LongSupplier backlog, long limitBytes) {
    this.limitBytes = limitBytes;
    this.loop = loop;
    this.backlog = backlog;
  }

  /** Any thread. Watches until the subscriber is stuck, or no more than the limit behind. */
  static Lag watch(EventLoop loop, LongSupplier backlog, long limitBytes) {
    Lag lag = new Lag(loop, backlog, limitBytes);
    lag.awaitTick();
    return lag;
  }

  private void awaitTick() {
    try {
      loop.schedule(TICK, this::tick);
    } catch (RejectedExecutionException _) {
      ended = true; // with its loop, and so has the subscriber
    }
  }

  private void tick() {
    long bytes = backlog.getAsLong();
    // The burst that put it behind may still be going on, so the first mark is the peak.
    if (++ticks <= TICKS_PER_ROUND) {
      markBytes = Math.max(markBytes, bytes);
    }
    if (ended || bytes <= limitBytes) {
      ended = true;
      return;
    }
    if (ticks % TICKS_PER_ROUND == 0) {
      if (bytes >= markBytes) {
        stuckBytes = bytes;
        return;
      }
      markBytes = bytes;
    }
    awaitTick();
  }

  /** Any thread. Returns whether the subscriber has caught up, or has gained since it was stuck. */
  boolean isOutdated(long backlogBytes) {
    return ended || backlogBytes < stuckBytes;
  }

  /** Any thread. */
  boolean isStuck(long backlogBytes) {
    long stuck = stuckBytes;
    return stuck >= 0 && backlogBytes >= stuck;
  }

  /** Any thread. */
  void end() {
    ended = true;
  }
}

package io.pollux.core.internal.poller;

import io.pollux.core.internal.control.Durations;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/**
 * Reports a loop that stays in one busy stretch for too long. It only reads the loops' meters, and
 * while none is busy it sleeps until one is.
 */
public final class Watchdog {
  private static final ThreadFactory THREADS =
      Thread.ofPlatform().name("pollux-watchdog").daemon().factory();

  private final List<Loop> loops;
  private final long limitNanos;

  /** For each loop, the start of the last stretch that was reported. */
  private final long[] reported;

  private final Thread thread = THREADS.newThread(this::watch);
  private final AtomicBoolean dormant = new AtomicBoolean();
  private volatile boolean stopped;

  private Watchdog(List<Loop> loops, long limitNanos) {
    this.loops = loops;
    this.limitNanos = limitNanos;
    reported = new long[loops.size()];
  }

  /** Watches until {@code end} completes. */
  public static void start(List<Loop> loops, long limitNanos, CompletableFuture<?> end) {
    Watchdog watchdog = new Watchdog(loops, limitNanos);
    for (Loop loop : loops) {
      loop.metrics.watchdog = watchdog;
    }
    watchdog.thread.start();
    var _ = end.whenComplete((_, _) -> watchdog.stop());
  }

  /** The wait is bounded, since the thread may be in an error handler that waits for the caller. */
  private void stop() {
    stopped = true;
    LockSupport.unpark(thread);
    try {
      thread.join(Duration.ofSeconds(1));
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  /**
   * The loop has published its stretch, so either it sees the flag or the watchdog sees the
   * stretch.
   */
  void onBusy() {
    if (dormant.get() && dormant.compareAndSet(true, false)) {
      LockSupport.unpark(thread);
    }
  }

  private void watch() {
    while (!stopped) {
      dormant.set(true);
      long next = inspect();
      while (next == Clock.NEVER && dormant.get() && !stopped) {
        LockSupport.park();
      }
      dormant.set(false);
      // No stretch that begins from now on can be overdue sooner.
      next = Math.min(next, Clock.plus(Clock.now(), limitNanos));
      while (!stopped && Clock.now() < next) {
        LockSupport.parkNanos(next - Clock.now());
      }
    }
  }

  /** Returns when a stretch that is under way will be overdue. */
  private long inspect() {
    long next = Clock.NEVER;
    for (int i = 0; i < reported.length; i++) {
      long since = loops.get(i).metrics.busySinceNanos();
      if (since == LoopMetrics.NOT_BUSY || since == reported[i]) {
        continue;
      }
      long due = Clock.plus(since, limitNanos);
      if (Clock.now() >= due) {
        reported[i] = since;
        report(loops.get(i), since);
      } else {
        next = Math.min(next, due);
      }
    }
    return next;
  }

  private static void report(Loop loop, long sinceNanos) {
    Thread runner = loop.runner();
    if (runner == null) {
      return;
    }
    var blocked =
        new TimeoutException(
            runner.getName()
                + " has not looked for I/O for "
                + Durations.describe(Clock.now() - sinceNanos));
    blocked.setStackTrace(runner.getStackTrace());
    if (loop.metrics.busySinceNanos() == sinceNanos) { // else that stack is of something else
      loop.report("a loop is blocked", blocked);
    }
  }
}

package io.pollux.core.internal.poller;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Judges whether a loop that its user runs, in pieces or through a host, is going to be run on.
 * Another thread can then wait for its end, and yet not for a loop that has been left.
 */
public final class Attendance {
  /** How much longer than its habit a runner may stay away. */
  private static final long ABSENCE_NANOS_MAX = 1_000_000_000;

  private static final long LOOK_NANOS = 50_000_000;

  private final Loop loop;

  // The loop's writes of its runner publish these.
  private @Nullable Thread lastRunner;
  private long leftNanos;
  private long lastPauseNanos;

  private volatile boolean hosted;

  Attendance(Loop loop) {
    this.loop = loop;
  }

  void onRun(long nowNanos) {
    lastPauseNanos = lastRunner == null ? 0 : nowNanos - leftNanos;
    lastRunner = Thread.currentThread();
  }

  void onReturn(long nowNanos) {
    leftNanos = nowNanos;
  }

  void onEmbedded() {
    hosted = true;
  }

  /** For other threads. Waits for the loop's end while it is attended, and keeps an interrupt. */
  public void awaitTermination(long deadlineNanos) {
    // Outside a shutdown hook, the caller may be a host that was attached without a thread test.
    if (loop.ownership.isLent() && !isJvmExiting()) {
      return;
    }
    CountDownLatch ended = new CountDownLatch(1);
    var _ = loop.termination().whenComplete((_, _) -> ended.countDown());
    long startNanos = Clock.now();
    boolean interrupted = false;
    while (ended.getCount() > 0 && Clock.now() < deadlineNanos && isAttended(startNanos)) {
      loop.post(() -> {}); // a host shows that it is there only when there is work
      try {
        var _ = ended.await(Math.min(LOOK_NANOS, deadlineNanos - Clock.now()), NANOSECONDS);
      } catch (InterruptedException _) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean isAttended(long askedNanos) {
    boolean running = loop.isRunning();
    Thread runner = lastRunner;
    if (runner != null && (isInExit(runner) || (!runner.isAlive() && !loop.ownership.isLent()))) {
      return false;
    }
    if (running) {
      return true;
    }
    return hosted
        ? Clock.now() - Math.max(leftNanos, askedNanos) < ABSENCE_NANOS_MAX
        : runner != null && Clock.now() - leftNanos < ABSENCE_NANOS_MAX + 2 * lastPauseNanos;
  }

  /** Such a thread waits for the shutdown hooks, and never comes back. */
  private static boolean isInExit(Thread thread) {
    return Stream.of(thread.getStackTrace())
        .anyMatch(
            frame ->
                frame.getClassName().equals("java.lang.Runtime")
                    && frame.getMethodName().equals("exit"));
  }

  static boolean isJvmExiting() {
    try {
      Runtime.getRuntime().removeShutdownHook(new Thread(() -> {}));
      return false;
    } catch (IllegalStateException _) {
      return true;
    }
  }
}

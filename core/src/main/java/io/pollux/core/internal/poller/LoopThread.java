package io.pollux.core.internal.poller;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A thread that runs one loop until it terminates. Every method is for other threads. */
public final class LoopThread {
  /** How long a loop gets to end its connections by force, and a callback to heed an interrupt. */
  private static final long GRACE_NANOS = 2_000_000_000;

  private final Thread thread;
  private @Nullable Loop loop;

  public LoopThread(ThreadFactory factory) {
    thread = requireNonNull(factory.newThread(this::run), "the thread factory returned null");
    if (thread.isVirtual()) {
      throw new IllegalArgumentException(
          "a loop needs a platform thread: waiting in epoll would hold a virtual thread's carrier");
    }
  }

  public Thread thread() {
    return thread;
  }

  /** Takes a loop that was made for {@link #thread}. */
  public void start(Loop owned) {
    loop = owned;
    try {
      thread.start();
    } catch (RuntimeException | Error e) {
      owned.terminate(e);
      throw e;
    }
  }

  private void run() {
    Loop owned = requireNonNull(loop);
    var _ = new PlainResource(owned, "its group"); // keeps the loop alive with nothing else open
    owned.run(Clock.NEVER, false);
  }

  /** Waits for a loop that was told to terminate by {@code deadlineNanos}. */
  public void awaitEnd(long deadlineNanos) {
    if (joinUntil(Clock.plus(deadlineNanos, GRACE_NANOS))) {
      return;
    }
    thread.interrupt();
    if (!joinUntil(Clock.now() + GRACE_NANOS)) {
      TimeoutException stuck = new TimeoutException(thread.getName() + " is stuck here");
      stuck.setStackTrace(thread.getStackTrace());
      requireNonNull(loop).report("a callback ignored its interrupt, so its loop runs on", stuck);
    }
  }

  /** The wait is bounded, so an interrupt is kept for the caller rather than obeyed. */
  private boolean joinUntil(long deadlineNanos) {
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return thread.join(Duration.ofNanos(deadlineNanos - Clock.now()));
        } catch (InterruptedException _) {
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}

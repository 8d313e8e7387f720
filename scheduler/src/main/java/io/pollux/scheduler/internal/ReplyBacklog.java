package io.pollux.scheduler.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.pollux.core.EventLoop;
import java.time.Duration;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The large replies that handlers have made, and their loops have yet to put under the budget.
 * Handlers' threads can make them faster than a loop can end the clients that do not read them.
 * Every method is for any thread.
 */
public final class ReplyBacklog {
  private static final long REFUSE_BYTES = Runtime.getRuntime().maxMemory() / 16;
  private static final long WAIT_BYTES = REFUSE_BYTES / 4;
  private static final long PAUSE_NANOS = MILLISECONDS.toNanos(1);

  /** A loop that is blocked must not stop the handlers of the others for long. */
  private static final int PAUSES_MAX = 200;

  private final AtomicLong bytes = new AtomicLong();

  /** One waiter looks, and the rest sleep behind it. */
  private final ReentrantLock line = new ReentrantLock();

  /** Holds a handler back, unless on a loop, while the loops catch up. */
  void awaitRoom() {
    if (hasRoom() || EventLoop.inCallback()) {
      return;
    }
    line.lock();
    try {
      for (int pauses = 0; !hasRoom() && pauses < PAUSES_MAX; pauses++) {
        LockSupport.parkNanos(PAUSE_NANOS);
      }
    } finally {
      line.unlock();
    }
  }

  private boolean hasRoom() {
    return bytes.get() <= WAIT_BYTES;
  }

  /** Returns false if there is no room, as when many handlers wake at once. */
  public boolean tryAdd(long size) {
    return bytes.getAndUpdate(held -> held > REFUSE_BYTES ? held : held + size) <= REFUSE_BYTES;
  }

  /** On the loop. Timers run after its close phase, which frees those whom the reply displaced. */
  public void removeAfterCloses(long size, EventLoop loop) {
    try {
      loop.schedule(Duration.ZERO, () -> bytes.addAndGet(-size));
    } catch (RejectedExecutionException _) {
      bytes.addAndGet(-size);
    }
  }
}

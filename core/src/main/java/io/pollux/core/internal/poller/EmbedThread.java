package io.pollux.core.internal.poller;

import static io.pollux.core.internal.sys.Sys.DESCRIPTORS;

import io.pollux.core.internal.control.Threads;
import io.pollux.core.internal.sys.Errno;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * A thread that waits for a loop's descriptor, and then has a host run one turn. It holds a single
 * permit, which the turn gives back, so a host never has two. It touches no state of the loop.
 */
public final class EmbedThread {
  private static final long RETRY_NANOS_MIN = 1_000_000;
  private static final long RETRY_NANOS_MAX = 1_000_000_000;

  /** How often the host is given a turn where ppoll is refused, and work cannot be waited for. */
  private static final long BLIND_TURN_NANOS = 5_000_000;

  private static final ThreadFactory THREADS =
      Threads.isolated(Thread.ofPlatform().name("pollux-watcher-", 0).daemon());

  private final Executor host;
  private final Runnable turn;
  private final Consumer<Throwable> onRejected;
  private final Semaphore permit = new Semaphore(1);
  private final Thread thread = THREADS.newThread(this::watch);

  /** A duplicate, so that the loop can end at any moment. */
  private final int watchedFd;

  private final int stopFd;
  private volatile boolean stopped;

  /** {@code turn} must end with {@link #returnPermit}. */
  public EmbedThread(int backendFd, Executor host, Runnable turn, Consumer<Throwable> onRejected)
      throws IOException {
    this.host = host;
    this.turn = turn;
    this.onRejected = onRejected;
    watchedFd = Errno.check(DESCRIPTORS.duplicate(backendFd), "dup");
    stopFd = DESCRIPTORS.openSignal();
    if (stopFd < 0) {
      DESCRIPTORS.close(watchedFd);
      throw Errno.exception(-stopFd, "eventfd");
    }
  }

  public void start() {
    try {
      thread.start();
    } catch (RuntimeException | Error e) {
      closeDescriptors();
      throw e;
    }
  }

  /** Any thread. */
  public void returnPermit() {
    permit.release();
  }

  /** Any thread. */
  public synchronized void stop() {
    if (!stopped) {
      stopped = true;
      DESCRIPTORS.signal(stopFd);
      permit.release();
      LockSupport.unpark(thread);
    }
  }

  /** The wait is bounded, since the thread may be inside a host that is waiting for the caller. */
  public void awaitEnd() {
    try {
      if (!thread.equals(Thread.currentThread())) {
        thread.join(Duration.ofSeconds(1));
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  private void watch() {
    try {
      while (!stopped) {
        permit.acquireUninterruptibly();
        awaitWork();
        postTurn();
      }
    } finally {
      closeDescriptors();
    }
  }

  private void awaitWork() {
    int result = -Errno.EINTR;
    while (!stopped && result == -Errno.EINTR) {
      result = DESCRIPTORS.awaitReadable(watchedFd, stopFd);
    }
    if (result < 0) {
      LockSupport.parkNanos(BLIND_TURN_NANOS);
    }
  }

  /**
   * A host whose queue is full may have room later. Only the first refusal in a row is reported.
   */
  private void postTurn() {
    for (long pause = RETRY_NANOS_MIN; !stopped; pause = Math.min(2 * pause, RETRY_NANOS_MAX)) {
      try {
        host.execute(turn);
        return;
      } catch (RuntimeException rejected) {
        if (pause == RETRY_NANOS_MIN) {
          onRejected.accept(rejected);
        }
        LockSupport.parkNanos(pause);
      }
    }
  }

  private synchronized void closeDescriptors() {
    stopped = true;
    DESCRIPTORS.close(watchedFd);
    DESCRIPTORS.close(stopFd);
  }
}

package io.pollux.core.internal.poller;

import io.pollux.linux.Descriptors;
import io.pollux.linux.Epoll;
import io.pollux.linux.Errno;
import io.pollux.linux.EventFd;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Ends a loop's wait from any thread, by an eventfd that is written only if the loop may sleep. */
final class Wakeup extends Operation {
  private static final int CLOSED = Integer.MIN_VALUE;

  private final AtomicBoolean sleeping = new AtomicBoolean();
  private final AtomicInteger writers = new AtomicInteger();
  private final Runnable onWoken;

  Wakeup(Poller poller, Runnable onWoken) throws IOException {
    super(Errno.check(EventFd.create(), "eventfd"));
    this.onWoken = onWoken;
    referenced = false;
    try {
      // Edge-triggered, each write is an event and the counter never needs reading.
      poller.add(this, Epoll.EPOLLIN | Epoll.EPOLLET);
    } catch (IOException e) {
      Descriptors.close(fd);
      throw e;
    }
  }

  /**
   * Call this, then look for work, then wait. A producer publishes its work, then signals. All four
   * steps are volatile, so the loop sees the work or the producer sees this flag.
   */
  void beforeSleep() {
    sleeping.set(true);
  }

  void afterSleep() {
    sleeping.setRelease(false);
  }

  /** Any thread. */
  void signal() {
    if (sleeping.get() && sleeping.compareAndSet(true, false)) {
      try {
        if (writers.getAndIncrement() >= 0) {
          EventFd.signal(fd);
        }
      } catch (Error error) {
        sleeping.set(true); // the caller's stack may overflow, and then the next one must signal
        throw error;
      } finally {
        writers.decrementAndGet();
      }
    }
  }

  /** Waits out a signal in progress, which would else write to whoever gets this number next. */
  void close() {
    while (!writers.compareAndSet(0, CLOSED)) {
      LockSupport.parkNanos(1000);
    }
    Descriptors.close(fd);
  }

  @Override
  protected void onReady(int events) {
    onWoken.run();
  }

  @Override
  protected void stop() {}
}

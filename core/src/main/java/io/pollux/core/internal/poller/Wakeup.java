package io.pollux.core.internal.poller;

import static io.pollux.core.internal.sys.Sys.DESCRIPTORS;

import io.pollux.core.internal.sys.Errno;
import io.pollux.core.internal.sys.PollSet;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** A signal that ends a loop's wait from any thread. It is sent only if the loop may sleep. */
final class Wakeup extends Operation {
  private static final int CLOSED = Integer.MIN_VALUE;

  private final AtomicBoolean sleeping = new AtomicBoolean();
  private final AtomicInteger writers = new AtomicInteger();
  private final Runnable onWoken;

  Wakeup(Poller poller, Runnable onWoken) throws IOException {
    super(Errno.check(DESCRIPTORS.openSignal(), "eventfd"));
    this.onWoken = onWoken;
    referenced = false;
    try {
      // Edge-triggered, each write is an event and the counter never needs reading.
      poller.add(this, PollSet.READABLE | PollSet.EDGE);
    } catch (IOException e) {
      DESCRIPTORS.close(fd);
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
          DESCRIPTORS.signal(fd);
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
    DESCRIPTORS.close(fd);
  }

  @Override
  protected void onReady(int events) {
    onWoken.run();
  }

  @Override
  protected void stop() {}
}

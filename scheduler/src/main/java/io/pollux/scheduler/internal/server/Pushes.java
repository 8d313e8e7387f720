package io.pollux.scheduler.internal.server;

import io.pollux.scheduler.internal.LoopContext;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Gets one connection's pushes to its loop, and counts those on their way, which the connection
 * cannot see. Every method is for any thread.
 */
final class Pushes {
  private static final int HIGH_WATER_BYTES = 256 * 1024;
  private static final int OVERHEAD_BYTES = 64;

  private final LoopContext context;
  private final AtomicLong postedBytes = new AtomicLong();

  /** Only the loop may encode, so a message counts as being as long as the last. */
  volatile int lastBytes = 4096;

  Pushes(LoopContext context) {
    this.context = context;
  }

  /** Returns false if the loop has stopped. */
  boolean run(int bytes, Runnable write) {
    if (context.loop.inLoop()) {
      write.run();
      return true;
    }
    long cost = (long) bytes + OVERHEAD_BYTES;
    postedBytes.addAndGet(cost);
    return context.post(
        () -> {
          write.run();
          postedBytes.addAndGet(-cost);
        });
  }

  boolean haveRoom() {
    return postedBytes.get() <= HIGH_WATER_BYTES;
  }
}

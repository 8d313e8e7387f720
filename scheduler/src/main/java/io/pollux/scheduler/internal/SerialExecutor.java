package io.pollux.scheduler.internal;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;

/** Runs one connection's handlers one at a time, in order, on the handlers' threads. */
public final class SerialExecutor implements Runnable {
  /** A connection that keeps its queue full must not keep a pool's thread. */
  private static final int RUNS_PER_JOB_MAX = 128;

  private final Communicator communicator;
  private final Queue<HandlerJob> queue = new ConcurrentLinkedQueue<>();
  private final AtomicInteger unfinished = new AtomicInteger();

  public SerialExecutor(Communicator communicator) {
    this.communicator = communicator;
  }

  public void add(HandlerJob job) {
    queue.add(job);
    if (unfinished.getAndIncrement() == 0) {
      submit();
    }
  }

  private void submit() {
    try {
      communicator.runHandlers(this);
    } catch (RejectedExecutionException rejected) {
      do {
        queue.remove().failInstead(rejected);
      } while (unfinished.decrementAndGet() > 0);
    }
  }

  @Override
  public void run() {
    for (int runs = 0; runs < RUNS_PER_JOB_MAX; runs++) {
      queue.remove().run();
      Thread.interrupted(); // one handler's interrupt is not for the next
      if (unfinished.decrementAndGet() == 0) {
        return;
      }
    }
    submit();
  }
}

package io.pollux.testing;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

/** Waits for conditions, and fails the test if one does not come about in time. */
public final class Waits {
  public static final int PATIENCE_SECONDS = 20;

  private Waits() {}

  public static <T> T next(BlockingQueue<T> queue) throws InterruptedException {
    T item = queue.poll(PATIENCE_SECONDS, SECONDS);
    assertThat(item).as("something arrived in time").isNotNull();
    return item;
  }

  public static <T> T get(Future<T> future) throws Exception {
    return future.get(PATIENCE_SECONDS, SECONDS);
  }

  public static <T> T on(Executor loop, Callable<T> work) throws Exception {
    FutureTask<T> task = new FutureTask<>(work);
    loop.execute(task);
    return get(task);
  }

  public static void until(String what, Callable<Boolean> condition) throws Exception {
    long deadline = System.nanoTime() + SECONDS.toNanos(PATIENCE_SECONDS);
    while (!condition.call()) {
      assertThat(deadline - System.nanoTime()).as("time left until " + what).isPositive();
      LockSupport.parkNanos(1_000_000);
    }
  }
}

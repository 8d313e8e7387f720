package io.pollux.scheduler;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.pollux.core.LoopGroup;
import io.pollux.scheduler.internal.Durations;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Ends a scheduler, on a thread of its own: services first, since their requests in flight may need
 * targets and files, then those, then the threads and the loops.
 */
final class Closer {
  /** How long forced connections get to end, and a handler to heed its interrupt. */
  private static final long GRACE_NANOS = SECONDS.toNanos(2);

  /** How soon a wait for handlers sees that the deadline has been brought forward. */
  private static final long DEADLINE_CHECK_NANOS = 50_000_000;

  final CompletableFuture<Void> ended = new CompletableFuture<>();

  private final Communicator communicator;
  private final @Nullable LoopGroup ownedLoops;
  private long deadlineNanos;
  private boolean begun;
  private volatile @Nullable Throwable loopFault;

  Closer(Communicator communicator, @Nullable LoopGroup ownedLoops) {
    this.communicator = communicator;
    this.ownedLoops = ownedLoops;
  }

  /** Any thread. A later call can bring the deadline forward. */
  synchronized void begin(Duration timeout) {
    long deadline = System.nanoTime() + Durations.nanos(timeout);
    if (!begun || deadline - deadlineNanos < 0) {
      deadlineNanos = deadline;
      notifyAll();
    }
    if (!begun) {
      begun = true;
      communicator.refuseServices();
      Thread.ofPlatform().name("pollux-closer").daemon(false).start(this::run);
    }
  }

  /** Any thread. One of the loops has terminated, by a fault if there is one. */
  void onLoopEnded(@Nullable Throwable fault) {
    if (fault != null) {
      loopFault = fault;
    }
    begin(Duration.ZERO);
  }

  private void run() {
    try {
      endServices();
      FileService files = communicator.refuseAll();
      endPools();
      communicator.pending.forEach(
          future -> communicator.complete(future, null, Communicator.closed()));
      communicator.names.close();
      endThreads(files);
      endLoops();
      var _ = loopFault == null ? ended.complete(null) : ended.completeExceptionally(loopFault);
    } catch (Throwable thrown) {
      ended.completeExceptionally(thrown);
    }
  }

  private void endServices() throws InterruptedException {
    List<Serving<?, ?>> services = List.copyOf(communicator.services);
    services.forEach(Serving::drain);
    await(services.stream().map(service -> service.ended), () -> services.forEach(Serving::force));
  }

  private void endPools() throws InterruptedException {
    List<Pool<?, ?>> pools = List.copyOf(communicator.pools);
    pools.forEach(Pool::close);
    await(pools.stream().map(pool -> pool.ended), () -> pools.forEach(Pool::force));
  }

  private void await(Stream<CompletableFuture<Void>> ends, Runnable force)
      throws InterruptedException {
    CompletableFuture<Void> all =
        CompletableFuture.allOf(ends.toArray(CompletableFuture<?>[]::new));
    var _ = all.thenRun(this::wake);
    if (!waitFor(all, () -> deadlineNanos)) {
      force.run();
      long graceEnd = System.nanoTime() + GRACE_NANOS;
      waitFor(all, () -> graceEnd);
    }
  }

  private synchronized boolean waitFor(Future<?> future, LongSupplier deadline)
      throws InterruptedException {
    while (!future.isDone() && deadline.getAsLong() - System.nanoTime() > 0) {
      NANOSECONDS.timedWait(this, deadline.getAsLong() - System.nanoTime());
    }
    return future.isDone();
  }

  private synchronized void wake() {
    notifyAll();
  }

  private synchronized long nanosLeft() {
    return Math.max(0, deadlineNanos - System.nanoTime());
  }

  private void endThreads(@Nullable FileService files) throws InterruptedException {
    ExecutorService handlers = communicator.handlerThreads;
    if (handlers != null) {
      handlers.shutdown();
      while (!handlers.isTerminated() && nanosLeft() > 0) {
        handlers.awaitTermination(Math.min(nanosLeft(), DEADLINE_CHECK_NANOS), NANOSECONDS);
      }
      if (!handlers.isTerminated()) {
        handlers.shutdownNow();
        awaitOrReport(handlers, GRACE_NANOS, "a handler ignored its interrupt, and runs on");
      }
    }
    if (files != null) {
      files.threads.shutdown(); // an interrupt would close the caller's file
      awaitOrReport(files.threads, nanosLeft() + GRACE_NANOS, "a file operation runs on");
    }
    awaitOrReport(communicator.names.threads, GRACE_NANOS, "a name look-up runs on");
  }

  private void awaitOrReport(ExecutorService threads, long nanos, String what)
      throws InterruptedException {
    if (!threads.awaitTermination(nanos, NANOSECONDS)) {
      communicator
          .lanes
          .next()
          .loop
          .report(what, new TimeoutException("the scheduler has closed without it"));
    }
  }

  private void endLoops() {
    if (ownedLoops != null) {
      var _ = ownedLoops.shutdown(Duration.ofNanos(nanosLeft()));
      ownedLoops.close();
    }
  }
}

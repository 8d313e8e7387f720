package io.pollux.scheduler;

import io.pollux.core.EventLoop;
import io.pollux.core.HandlerFactory;
import io.pollux.core.Listener;
import io.pollux.core.ListenerOptions;
import io.pollux.core.LoopGroup;
import io.pollux.scheduler.internal.HandlerQueue;
import io.pollux.scheduler.internal.Lane;
import io.pollux.scheduler.internal.Lanes;
import java.io.IOException;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * The machinery behind a {@link Scheduler}: its loops, the threads that its handlers and futures
 * run on, and what is open. Every method is for any thread.
 */
final class Communicator {
  private static final ThreadFactory COMPLETERS =
      Thread.ofVirtual().name("pollux-completion").factory();
  private static final ThreadLocal<@Nullable Communicator> HANDLING = new ThreadLocal<>();

  final Lanes lanes;
  final Names names;
  final boolean handlersOnLoop;
  final Duration shutdownTimeout;

  // What a shutdown has to end.
  final Set<Serving<?, ?>> services = ConcurrentHashMap.newKeySet();
  final Set<Pool<?, ?>> pools = ConcurrentHashMap.newKeySet();
  final Set<CompletableFuture<?>> pending = ConcurrentHashMap.newKeySet();
  final @Nullable ExecutorService handlerThreads;

  final Loops loops;
  private final Executor handlers;
  private final Executor completions;
  private final boolean servicesKeepJvmAlive;
  private @Nullable FileService files;
  private boolean refusesServices;
  private boolean closed;

  /** A group, or else a single loop. */
  record Loops(List<EventLoop> all, @Nullable LoopGroup group) {}

  Communicator(
      Loops loops,
      Handlers mode,
      Names names,
      Duration shutdownTimeout,
      boolean servicesKeepJvmAlive) {
    this.loops = loops;
    this.names = names;
    this.shutdownTimeout = shutdownTimeout;
    this.servicesKeepJvmAlive = servicesKeepJvmAlive;
    lanes = new Lanes(loops.all);
    handlerThreads = mode.owned == null ? null : mode.owned.get();
    handlersOnLoop = mode.owned == null && mode.borrowed == null;
    if (handlerThreads != null) {
      handlers = new HandlerQueue(lanes, marking(handlerThreads));
    } else {
      handlers = mode.borrowed == null ? Runnable::run : marking(mode.borrowed);
    }
    completions = new HandlerQueue(lanes, job -> COMPLETERS.newThread(job).start());
  }

  private Executor marking(Executor threads) {
    return job ->
        threads.execute(
            () -> {
              Communicator outer = HANDLING.get();
              HANDLING.set(this);
              try {
                job.run();
              } finally {
                HANDLING.set(outer);
              }
            });
  }

  // Threads

  /** The job must not throw. */
  void runHandlers(Runnable job) {
    handlers.execute(job);
  }

  /** Completes users' futures where their stages may run, and never behind a handler. */
  void deliver(Runnable completion) {
    if (!handlersOnLoop) {
      completions.execute(completion);
    } else if (!lanes.nearest().run(completion)) {
      completion.run();
    }
  }

  <T extends @Nullable Object> void complete(
      CompletableFuture<T> future, @Nullable T value, @Nullable Throwable failure) {
    deliver(
        () -> {
          var _ = failure == null ? future.complete(value) : future.completeExceptionally(failure);
        });
  }

  /** Returns a future for users that follows {@code source}, and cannot complete it. */
  CompletableFuture<Void> following(CompletableFuture<Void> source) {
    CompletableFuture<Void> follower = lanes.nearest().loop.newFuture();
    var _ = source.whenComplete((_, failure) -> complete(follower, null, failure));
    return follower;
  }

  /** Waits, unless the end might itself be waiting for the caller. */
  void awaitIfSafe(CompletableFuture<Void> end) {
    if (!EventLoop.inCallback() && lanes.current() == null && !equals(HANDLING.get())) {
      end.handle((_, _) -> true).join(); // a failure is for those who ask the termination future
    }
  }

  // What is open

  Listener listen(SocketAddress address, ListenerOptions options, HandlerFactory factory)
      throws IOException {
    return loops.group == null
        ? loops.all.getFirst().listen(address, options, factory)
        : loops.group.listen(address, options, factory);
  }

  synchronized void requireOpen() {
    if (refusesServices) {
      throw closed();
    }
  }

  synchronized void register(Serving<?, ?> service) {
    requireOpen();
    services.add(service);
    var _ = service.ended.thenRun(() -> services.remove(service));
    if (servicesKeepJvmAlive) {
      Thread.ofPlatform().name("pollux-service").daemon(false).start(service.ended::join);
    }
  }

  /** Unlike services, these are taken during a drain: a request in flight may need them. */
  synchronized void register(Pool<?, ?> pool) {
    if (closed) {
      throw closed();
    }
    pools.add(pool);
    var _ = pool.ended.thenRun(() -> pools.remove(pool));
  }

  /** Returns a future for users that fails if it is still open when the scheduler has closed. */
  @SuppressWarnings("UndefinedEquals") // identity is what is meant
  synchronized <T extends @Nullable Object> CompletableFuture<T> newPending(Lane lane) {
    if (closed) {
      throw closed();
    }
    CompletableFuture<T> future = lane.loop.newFuture();
    pending.add(future);
    var _ = future.whenComplete((_, _) -> pending.remove(future));
    return future;
  }

  synchronized FileService files() {
    if (files == null) {
      if (closed) {
        throw closed();
      }
      files = new FileService(this);
    }
    return files;
  }

  synchronized void refuseServices() {
    refusesServices = true;
  }

  /** Returns the file service, if there is one to end. */
  synchronized @Nullable FileService refuseAll() {
    refusesServices = true;
    closed = true;
    return files;
  }

  static RejectedExecutionException closed() {
    return new RejectedExecutionException("the scheduler has closed");
  }
}

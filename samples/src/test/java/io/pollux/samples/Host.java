package io.pollux.samples;

import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.on;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.channel.IoEvent;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoRegistration;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.EpollIoHandle;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollIoOps;
import io.netty.channel.unix.FileDescriptor;
import io.pollux.core.Embedding;
import io.pollux.core.EventLoop;
import io.pollux.core.LoopOptions;
import io.pollux.samples.desktop.Glib;
import java.awt.EventQueue;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;

/** Someone else's event loop, with a Pollux loop inside it. */
abstract class Host implements Executor, AutoCloseable {
  static final List<String> KINDS = List.of("swing", "executor", "glib", "libuv", "netty");

  EventLoop loop;

  static Host start(String kind, LoopOptions options) throws Exception {
    return switch (kind) {
      case "swing" ->
          new Queued(options, EventQueue::invokeLater, EventQueue::isDispatchThread, () -> {});
      case "executor" -> {
        ExecutorService threads =
            Executors.newSingleThreadExecutor(Thread.ofPlatform().name("host").factory());
        yield new Queued(options, threads, Host::isOnHostThread, threads);
      }
      case "glib" -> new GlibHost(options);
      case "libuv" -> new LibuvHost(options);
      default -> new NettyHost(options);
    };
  }

  static boolean isOnHostThread() {
    return Thread.currentThread().getName().equals("host");
  }

  boolean isHostThread() {
    return isOnHostThread();
  }

  /** A host that takes tasks. */
  private static final class Queued extends Host {
    private final Executor queue;
    private final BooleanSupplier isHostThread;
    private final AutoCloseable threads;
    private final Embedding embedding;

    Queued(
        LoopOptions options, Executor queue, BooleanSupplier isHostThread, AutoCloseable threads) {
      this.queue = queue;
      this.isHostThread = isHostThread;
      this.threads = threads;
      loop = EventLoop.create(options);
      embedding = Embedding.attach(loop, queue, isHostThread);
    }

    @Override
    boolean isHostThread() {
      return isHostThread.getAsBoolean();
    }

    @Override
    public void execute(Runnable task) {
      queue.execute(task);
    }

    @Override
    public void close() throws Exception {
      get(loop.shutdown(Duration.ZERO));
      embedding.close();
      threads.close();
    }
  }

  /**
   * A native loop that watches descriptors. Its own tasks come through a second descriptor, which
   * the Pollux loop under test knows nothing of.
   */
  private abstract static class Native extends Host {
    private EventLoop tasks;
    private Thread thread;

    final void start(LoopOptions options) throws Exception {
      CompletableFuture<Void> started = new CompletableFuture<>();
      thread =
          Thread.ofPlatform()
              .name("host")
              .start(
                  () -> {
                    loop = EventLoop.create(options);
                    tasks = EventLoop.create(LoopOptions.builder().workPerPhase(1).build());
                    List.of(loop, tasks).forEach(this::watch);
                    started.complete(null);
                    run(tasks.termination()::isDone);
                  });
      get(started);
    }

    abstract void watch(EventLoop guest);

    abstract void run(BooleanSupplier done);

    @Override
    public void execute(Runnable task) {
      tasks.execute(task);
    }

    @Override
    public void close() throws Exception {
      get(loop.shutdown(Duration.ZERO));
      get(tasks.shutdown(Duration.ZERO));
      thread.join();
    }
  }

  private static final class GlibHost extends Native {
    private final Glib glib = new Glib();

    GlibHost(LoopOptions options) throws Exception {
      start(options);
    }

    @Override
    void watch(EventLoop guest) {
      CompletableFuture<Void> ended = guest.termination();
      glib.watch(
          guest.backendFd(),
          () -> {
            guest.runNoWait();
            return !ended.isDone();
          });
    }

    @Override
    void run(BooleanSupplier done) {
      while (!done.getAsBoolean()) {
        glib.iterate(true);
      }
    }
  }

  private static final class LibuvHost extends Native {
    private final Libuv libuv = new Libuv();

    LibuvHost(LoopOptions options) throws Exception {
      start(options);
    }

    @Override
    void watch(EventLoop guest) {
      CompletableFuture<Void> ended = guest.termination();
      libuv.poll(
          guest.backendFd(),
          () -> {
            guest.runNoWait();
            return !ended.isDone();
          });
    }

    @Override
    void run(BooleanSupplier done) {
      libuv.run(Libuv.RUN_DEFAULT);
      libuv.close();
    }
  }

  private static final class NettyHost extends Host {
    private final MultiThreadIoEventLoopGroup group =
        new MultiThreadIoEventLoopGroup(
            1, Thread.ofPlatform().name("host").factory(), EpollIoHandler.newFactory());
    private final IoEventLoop netty = group.next();

    private final IoRegistration registration;

    NettyHost(LoopOptions options) throws Exception {
      registration =
          on(
              netty,
              () -> {
                loop = EventLoop.create(options);
                IoRegistration made =
                    netty.register(new Guest(loop, new FileDescriptor(loop.backendFd()))).getNow();
                made.submit(EpollIoOps.EPOLLIN);
                return made;
              });
    }

    private record Guest(EventLoop loop, FileDescriptor fd) implements EpollIoHandle {
      @Override
      public void handle(IoRegistration ready, IoEvent event) {
        loop.runNoWait();
      }

      @Override
      public void close() {}
    }

    @Override
    public void execute(Runnable task) {
      netty.execute(task);
    }

    @Override
    public void close() throws Exception {
      on(
          netty,
          () -> {
            registration.cancel();
            loop.close();
            return null;
          });
      group.shutdownGracefully(0, 0, SECONDS).sync();
    }
  }
}

package io.pollux.core;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.pollux.core.internal.io.IoPath;
import io.pollux.linux.NativeBuffer;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.function.Executable;

/**
 * Makes a test's loops and ends them. It then fails the test on a leaked descriptor, buffer or
 * thread, and on any reported error that the test did not take.
 */
final class Loops implements BeforeEachCallback, AfterEachCallback {
  static final int PATIENCE_SECONDS = 20;

  final BlockingQueue<Throwable> errors = new LinkedBlockingQueue<>();
  LoopOptions.IoFactory io = IoPath.AUTO::open;

  private final Deque<AutoCloseable> toClose = new ArrayDeque<>();
  private final List<EventLoop> made = new ArrayList<>();
  private final List<Thread> helpers = new ArrayList<>();
  private List<String> descriptorsBefore;

  static {
    try {
      SocketChannel.open().close(); // the JDK keeps a socket from its first use
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    descriptorsBefore = descriptors();
  }

  @Override
  public void afterEach(ExtensionContext context) throws Exception {
    while (!toClose.isEmpty()) {
      toClose.pop().close();
    }
    for (Thread helper : helpers) {
      assertThat(helper.join(Duration.ofSeconds(PATIENCE_SECONDS))).as("helper ended").isTrue();
    }
    assertThat(errors).as("reported errors").isEmpty();
    assertThat(made).allSatisfy(loop -> assertThat(loop.transport.pool.usedBytes()).isZero());
    assertThat(NativeBuffer.mappedBytes()).as("native bytes").isZero();
    assertThat(descriptors()).as("descriptors").containsExactlyElementsOf(descriptorsBefore);
    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> thread.getName().startsWith("pollux-"));
  }

  LoopOptions.Builder options() {
    return LoopOptions.builder()
        .io(() -> io.open())
        .shutdownTimeout(Duration.ZERO)
        .onError((_, cause) -> errors.add(cause));
  }

  /** Returns a loop that the test's own thread runs. */
  EventLoop manual() {
    EventLoop loop = closeLater(EventLoop.create(options().build()));
    made.add(loop);
    return loop;
  }

  /** Returns a loop that runs by itself. */
  EventLoop running() {
    return group(1, options -> options).next();
  }

  LoopGroup group(int count, UnaryOperator<LoopOptions.Builder> options) {
    LoopGroup group = closeLater(LoopGroup.start(count, options.apply(options()).build()));
    made.addAll(group.loops());
    return group;
  }

  <T extends AutoCloseable> T closeLater(T resource) {
    toClose.push(resource);
    return resource;
  }

  /** Runs {@code work} on a thread that must have ended when the test has. */
  Future<Void> inBackground(Executable work) {
    CompletableFuture<Void> done = new CompletableFuture<>();
    helpers.add(
        Thread.ofPlatform()
            .start(
                () -> {
                  try {
                    work.execute();
                    done.complete(null);
                  } catch (Throwable thrown) {
                    done.completeExceptionally(thrown);
                  }
                }));
    return done;
  }

  /** Takes the next reported error. */
  Throwable nextError() throws InterruptedException {
    return next(errors);
  }

  /** Keeps the loop inside a task until the returned latch is counted down; then runs the rest. */
  CountDownLatch hold(EventLoop loop, Runnable rest) throws InterruptedException {
    CountDownLatch entered = new CountDownLatch(1);
    CountDownLatch release = new CountDownLatch(1);
    loop.execute(
        new FutureTask<>(
            () -> {
              entered.countDown();
              release.await();
              rest.run();
              return null;
            }));
    entered.await();
    closeLater(release::countDown);
    return release;
  }

  static <T> T next(BlockingQueue<T> queue) throws InterruptedException {
    T item = queue.poll(PATIENCE_SECONDS, SECONDS);
    assertThat(item).as("something arrived in time").isNotNull();
    return item;
  }

  static <T> T get(Future<T> future) throws Exception {
    return future.get(PATIENCE_SECONDS, SECONDS);
  }

  static <T> T on(EventLoop loop, Callable<T> work) throws Exception {
    FutureTask<T> task = new FutureTask<>(work);
    loop.execute(task);
    return get(task);
  }

  static void until(String what, Callable<Boolean> condition) throws Exception {
    long deadline = System.nanoTime() + SECONDS.toNanos(PATIENCE_SECONDS);
    while (!condition.call()) {
      assertThat(deadline - System.nanoTime()).as("time left until " + what).isPositive();
      LockSupport.parkNanos(1_000_000);
    }
  }

  /**
   * Returns once the loop has slept through a tenth of a second, which a spinning one never does.
   */
  static void assertSleeps(EventLoop loop) throws Exception {
    until(
        "the loop sleeps",
        () -> {
          AtomicInteger turns = new AtomicInteger();
          try (Hook _ = on(loop, () -> loop.onCheck(turns::incrementAndGet))) {
            letPass(loop, Duration.ofMillis(100));
            return turns.get() <= 3; // the hook's turn, the timer's, and its firing
          }
        });
  }

  /** For tests in which the passing of time is itself the input. */
  static void letPass(EventLoop loop, Duration time) throws Exception {
    CompletableFuture<Void> passed = new CompletableFuture<>();
    loop.schedule(time, () -> passed.complete(null));
    get(passed);
  }

  static long allocatedBytes(Thread thread) {
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    return threads.getThreadAllocatedBytes(thread.threadId());
  }

  /**
   * Lists the sockets, the tests' files and the epoll, eventfd and io_uring descriptors of this
   * process.
   */
  static List<String> descriptors() throws IOException {
    try (Stream<Path> links = Files.list(Path.of("/proc/self/fd"))) {
      return links
          .map(Loops::target)
          .filter(
              target ->
                  target.startsWith("socket:")
                      || target.startsWith("anon_inode:")
                      || target.startsWith("pipe:")
                      || target.contains("leak-checked"))
          .sorted()
          .toList();
    }
  }

  private static String target(Path link) {
    try {
      return Files.readSymbolicLink(link).toString();
    } catch (IOException _) {
      return "closed since it was listed";
    }
  }
}

package io.pollux.trials;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.core.ConnectionOptions;
import io.pollux.core.EventLoop;
import io.pollux.core.LoopOptions;
import io.pollux.linux.Faults;
import io.pollux.scheduler.Handlers;
import io.pollux.scheduler.Scheduler;
import io.pollux.testing.Waits;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;

/** One seed's loop, which holds both ends of every connection and is run by the test's thread. */
final class Trial implements AutoCloseable {
  static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  final Random random;
  final EventLoop loop;
  private final long seed;
  private final List<Throwable> errors = new CopyOnWriteArrayList<>();
  private Faults faults;
  private Scheduler scheduler;

  Trial(long seed) {
    this.seed = seed;
    random = new Random(new SplittableRandom(~seed).nextLong());
    System.setProperty("pollux.io", random.nextBoolean() ? "plain" : "auto");
    loop =
        EventLoop.create(
            LoopOptions.builder()
                .workPerPhase(random.nextBoolean() ? 1024 : 1 + random.nextInt(4))
                .shutdownTimeout(Duration.ZERO)
                .onError((_, cause) -> errors.add(cause))
                .build());
    System.clearProperty("pollux.io");
    loop.counter(_ -> {}); // so that a turn waits for other threads
  }

  Scheduler scheduler() {
    if (scheduler == null) {
      scheduler =
          Scheduler.builder()
              .loop(loop)
              .handlers(random.nextInt(3) == 0 ? Handlers.virtualThreads() : Handlers.onLoop())
              .start();
    }
    return scheduler;
  }

  /** Call this once the server is listening. */
  void beginFaults() {
    faults = new Faults(seed);
  }

  boolean mayFail() {
    return faults.costsConnections();
  }

  int injected() {
    return faults.injected();
  }

  /** Returns some bytes, more often few than many. */
  byte[] bytes(int minLength) {
    byte[] bytes = new byte[minLength + random.nextInt(1 << random.nextInt(19))];
    random.nextBytes(bytes);
    return bytes;
  }

  ConnectionOptions.Builder options() {
    int highWater = 1 << random.nextInt(8, 19);
    return ConnectionOptions.builder().waterMarks(highWater / 4, highWater);
  }

  void runUntil(String what, BooleanSupplier condition) {
    long deadline = System.nanoTime() + SECONDS.toNanos(Waits.PATIENCE_SECONDS);
    while (!condition.getAsBoolean()) {
      assertThat(deadline - System.nanoTime())
          .as(() -> "time left until " + what + ", with " + loop.describeHandles())
          .isPositive();
      loop.runFor(Duration.ofNanos(200_000));
    }
  }

  static void assertPrefix(ByteArrayOutputStream received, byte[] sent) {
    assertThat(Arrays.mismatch(received.toByteArray(), sent))
        .as("the first byte that differs")
        .isIn(-1, received.size());
  }

  /** Everything must end of its own accord, with the faults still on. */
  void finish() {
    if (scheduler != null) {
      runUntil("the scheduler ends", scheduler.shutdown(Duration.ofMinutes(1))::isDone);
    }
    runUntil("every connection ends", () -> loop.stats().connections() == 0);
    assertThat(errors).as("reported errors").allMatch(IOException.class::isInstance);
    assertThat(loop.stats().bufferedBytes()).as("buffered bytes").isZero();
  }

  @Override
  public void close() {
    if (faults != null) {
      faults.close();
    }
    loop.close();
  }
}

package io.pollux.bench;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.pollux.core.Embedding;
import io.pollux.core.EventLoop;
import io.pollux.core.Timer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * How true a 60 Hz timer runs on an embedded loop, and on the JDK's scheduler in the same minute.
 */
record Ticks() implements Scenario.Measurement {
  private static final long PERIOD_NANOS = 1_000_000_000L / 60;
  private static final int TICKS = 3600;

  /** Notes how far behind its place on the grid each tick comes. */
  private static final class Metronome implements Runnable {
    final CompletableFuture<Void> done = new CompletableFuture<>();
    final long[] lateNanos = new long[TICKS];
    final long startNanos;
    final boolean skipsMissed;
    int ticks;
    long lastDue;

    Metronome(long delayNanos, boolean skipsMissed) {
      this.skipsMissed = skipsMissed;
      startNanos = System.nanoTime() + delayNanos;
    }

    @Override
    public void run() {
      if (ticks < TICKS) {
        long sinceStart = System.nanoTime() - startNanos;
        long due = ticks == 0 || !skipsMissed ? ticks : dueAfter(ticks - 1);
        lateNanos[ticks++] = sinceStart - due * PERIOD_NANOS;
        lastDue = due;
      } else {
        done.complete(null);
      }
    }

    /** The next place on the grid after the moment at which the last tick ran. */
    private long dueAfter(int tick) {
      return lastDue + 1 + Math.max(0, lateNanos[tick]) / PERIOD_NANOS;
    }

    long delayNanos() {
      return startNanos - System.nanoTime();
    }

    void print(String name) {
      System.out.printf(
          Locale.ROOT,
          "| %s | %d | %d | %d |%n",
          name,
          percentile(0, TICKS, 50),
          percentile(0, TICKS, 99),
          percentile(TICKS - 300, TICKS, 50) - percentile(0, 300, 50));
    }

    private long percentile(int from, int to, int percent) {
      return Arrays.stream(lateNanos, from, to).sorted().toArray()[(to - from) * percent / 100]
          / 1000;
    }
  }

  @Override
  public void print(int rounds, Duration turn) throws Exception {
    AtomicInteger tasks = new AtomicInteger();
    try (ExecutorService host = Executors.newSingleThreadExecutor();
        ScheduledExecutorService jdk = Executors.newScheduledThreadPool(1);
        EventLoop loop = EventLoop.create();
        Embedding _ =
            Embedding.attach(
                loop,
                task -> {
                  tasks.incrementAndGet();
                  host.execute(task);
                })) {
      jdk.submit(() -> {}).get(); // or loading its classes would shift its grid
      Thread.sleep(turn);
      int whileIdle = tasks.get();
      // Half a period apart, so that neither delays the other.
      Metronome ours = new Metronome(60 * PERIOD_NANOS, true);
      Metronome theirs = new Metronome(60 * PERIOD_NANOS + PERIOD_NANOS / 2, false);
      Timer timer =
          loop.scheduleAtFixedRate(Duration.ofDays(1), Duration.ofNanos(PERIOD_NANOS), ours);
      timer.reset(Duration.ofNanos(ours.delayNanos()));
      var _ = jdk.scheduleAtFixedRate(theirs, theirs.delayNanos(), PERIOD_NANOS, NANOSECONDS);
      CompletableFuture.allOf(ours.done, theirs.done).join();
      System.out.println("| Timer | Late p50 µs | Late p99 µs | Drift µs |\n|---|--:|--:|--:|");
      ours.print("Pollux, embedded");
      theirs.print("ScheduledThreadPoolExecutor");
      System.out.printf(
          Locale.ROOT,
          "%nHost tasks: %d while idle, %.3f per tick%n",
          whileIdle,
          (tasks.get() - whileIdle) / (TICKS + 1.0));
    }
  }
}

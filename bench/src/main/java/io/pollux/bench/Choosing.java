package io.pollux.bench;

import static io.pollux.bench.Comparison.median;
import static java.util.Objects.requireNonNull;

import io.pollux.scheduler.Scheduler;
import io.pollux.scheduler.internal.Communicator;
import io.pollux.scheduler.internal.balance.Balancer;
import io.pollux.scheduler.internal.balance.Strategy;
import io.pollux.scheduler.internal.pool.Pool;
import io.pollux.scheduler.internal.pool.PoolChooser;
import io.pollux.scheduler.internal.pool.PoolSettings;
import io.pollux.scheduler.internal.pool.PooledHandler;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * What it costs to choose a group's member for a request, and to note its success. Nothing is sent.
 */
record Choosing() implements Scenario.Measurement {
  private static final int CHOICES = 2_000_000;
  private static final List<String> KEYS =
      IntStream.range(0, 1 << 14).mapToObj(i -> "user " + i).toList();

  @Override
  public void print(int rounds, Duration turn) throws Exception {
    System.out.println("| Way | Among 10, ns | Among 1,000, ns | Ratio |\n|---|--:|--:|--:|");
    try (Scheduler scheduler = Scheduler.builder().loops(1).start()) {
      compare("Round-robin", Strategy.roundRobin(), scheduler, rounds);
      compare("Hashing", Strategy.hash(key -> key), scheduler, rounds);
    }
  }

  private static void compare(
      String way, Strategy<Integer, String> strategy, Scheduler scheduler, int rounds) {
    var few = groupOf(10, strategy, scheduler);
    var many = groupOf(1000, strategy, scheduler);
    double[] amongFew = new double[rounds];
    double[] amongMany = new double[rounds];
    for (int round = -2; round < rounds; round++) { // two for the compiler
      amongFew[Math.max(0, round)] = nanosEach(few);
      amongMany[Math.max(0, round)] = nanosEach(many);
    }
    System.out.printf(
        Locale.ROOT,
        "| %s | %.0f | %.0f | %.2f |%n",
        way,
        median(rounds, i -> amongFew[i]),
        median(rounds, i -> amongMany[i]),
        median(rounds, i -> amongMany[i] / amongFew[i]));
  }

  private static Balancer<Integer, PooledHandler, String, String> groupOf(
      int size, Strategy<Integer, String> strategy, Scheduler scheduler) {
    Balancer<Integer, PooledHandler, String, String> group =
        new Balancer<>(Communicator.of(scheduler));
    group.chooseBy(strategy);
    for (int i = 0; i < size; i++) {
      InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 7000 + i);
      group.add(
          i,
          1 + i % 3,
          false,
          () ->
              Pool.create(
                  Communicator.of(scheduler),
                  new PoolSettings.Builder().build(),
                  address,
                  address.toString(),
                  1,
                  _ -> {
                    throw new IllegalStateException("nothing connects");
                  }));
    }
    return group;
  }

  private static double nanosEach(Balancer<Integer, PooledHandler, String, String> group) {
    long start = System.nanoTime();
    for (int i = 0; i < CHOICES; i++) {
      PoolChooser<PooledHandler> route = group.newRoute(KEYS.get(i & (KEYS.size() - 1)), true);
      requireNonNull(route.next());
      route.leave(route.verdictOn("an answer"));
    }
    return (double) (System.nanoTime() - start) / CHOICES;
  }
}

package io.pollux.bench;

import io.pollux.bench.loads.EchoLoad;
import io.pollux.bench.loads.Load;
import io.pollux.bench.loads.Tally;
import io.pollux.core.ConnectionOptions;
import io.pollux.core.EventLoop;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;

/** What servers spend on connections that do nothing. */
record IdleCost(List<Contender> contenders, IntFunction<Load> opening, int connections)
    implements Scenario.Measurement {

  /** Pollux's watchdog looks once more, five seconds after the last work. */
  private static final Duration SETTLING = Duration.ofSeconds(6);

  /** Each connection has one echo first. */
  IdleCost(List<Contender> contenders, ConnectionOptions options, int connections) {
    this(contenders, count -> new EchoLoad(options, count, 64)::startOnce, connections);
  }

  @Override
  public void print(int rounds, Duration turn) throws Exception {
    System.out.println("| Server | Heap B/connection | RSS MiB | Wake-ups/s |\n|---|--:|--:|--:|");
    for (Contender contender : contenders) {
      Tally tally = new Tally();
      try (Child server = new Child(contender);
          EventLoop loop = Load.newLoop(tally)) {
        opening
            .apply(100)
            .start(loop, server.address(), tally); // so that classes and pools are not counted
        long heapBefore = server.liveHeapBytes();
        opening.apply(connections).start(loop, server.address(), tally);
        long heapBytes = server.liveHeapBytes() - heapBefore;
        loop.runFor(SETTLING);
        long wakeUpsBefore = server.wakeUps();
        loop.runFor(turn);
        System.out.printf(
            Locale.ROOT,
            "| %s | %,d | %d | %.1f |%n",
            contender.name(),
            heapBytes / connections,
            server.residentBytes() >> 20,
            (server.wakeUps() - wakeUpsBefore) / (double) turn.toSeconds());
      }
    }
  }
}

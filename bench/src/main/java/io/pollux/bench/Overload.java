package io.pollux.bench;

import io.pollux.bench.loads.Load;
import io.pollux.bench.loads.Tally;
import io.pollux.bench.peers.SlowService;
import io.pollux.core.EventLoop;
import io.pollux.core.Payload;
import java.time.Duration;
import java.util.Locale;

/** A service's memory over time, while it is offered far more than it can do. */
record Overload() implements Scenario.Measurement {
  private static final int CONNECTIONS = 200;
  private static final int REQUESTS_PER_SECOND = 40_000;

  @Override
  public void print(int rounds, Duration turn) throws Exception {
    Tally tally = new Tally();
    long[] repliedBytes = {0};
    try (EventLoop loop = Load.newLoop(tally);
        Child server = new Child(Contender.peer("Pollux", SlowService.class))) {
      Payload request = Payload.of("x".repeat(1023) + "\n");
      for (int i = 0; i < CONNECTIONS; i++) {
        var _ =
            loop.connect(
                server.address(),
                connection -> {
                  loop.scheduleAtFixedRate(
                      Duration.ZERO,
                      Duration.ofSeconds(CONNECTIONS).dividedBy(REQUESTS_PER_SECOND),
                      () -> {
                        if (connection.isWritable()) {
                          connection.write(request);
                        }
                      });
                  return input -> repliedBytes[0] += input.readBytes().length;
                });
      }
      System.out.println(
          "| Seconds | Replies so far | Live heap MiB | RSS MiB |\n|--:|--:|--:|--:|");
      for (int round = 1; round <= rounds; round++) {
        loop.runFor(turn);
        System.out.printf(
            Locale.ROOT,
            "| %d | %,d | %d | %d |%n",
            round * turn.toSeconds(),
            repliedBytes[0],
            server.liveHeapBytes() >> 20,
            server.residentBytes() >> 20);
      }
    }
  }
}

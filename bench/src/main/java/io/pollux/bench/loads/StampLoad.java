package io.pollux.bench.loads;

import io.pollux.core.EventLoop;
import io.pollux.core.Output;
import java.net.InetSocketAddress;
import java.time.Duration;

/**
 * Sends the time once a millisecond, and records the ages that come back. All JVMs share the clock.
 */
public record StampLoad() implements Load {
  @Override
  public void start(EventLoop loop, InetSocketAddress server, Tally tally) {
    var _ =
        loop.connect(
                server,
                connection -> {
                  Output stamp = new Output();
                  loop.scheduleAtFixedRate(
                      Duration.ZERO,
                      Duration.ofMillis(1),
                      () -> connection.write(stamp.clear().writeLong(System.nanoTime())));
                  return input -> tally.reply(input.readLong());
                })
            .whenComplete((_, failure) -> tally.fail(failure));
  }
}

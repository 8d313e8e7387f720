package io.pollux.bench.loads;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.pollux.core.Connection;
import io.pollux.core.EventLoop;
import io.pollux.core.Output;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;

/**
 * Echoes of 64 B at a fixed rate, whatever the server does. Each is timed from when it was due to
 * be sent, so a stall counts against every message that it delays.
 */
public record PacedLoad(int connections, int perSecond) implements Load {
  private static final byte[] PADDING = new byte[64 - Long.BYTES];

  @Override
  public void start(EventLoop loop, InetSocketAddress server, Tally tally) {
    List<Connection> open = new ArrayList<>();
    for (int i = 0; i < connections; i++) {
      tally.expect();
      var _ =
          loop.connect(
                  server,
                  connection -> {
                    open.add(connection);
                    tally.ready();
                    return input -> {
                      if (input.available() >= Long.BYTES + PADDING.length) {
                        tally.reply(System.nanoTime() - input.readLong());
                        input.skip(PADDING.length);
                      }
                    };
                  })
              .thenCompose(Connection::closed)
              .whenComplete((_, failure) -> tally.fail(failure));
    }
    tally.awaitReady(loop);

    long gapNanos = SECONDS.toNanos(1) / perSecond;
    long startNanos = System.nanoTime();
    long[] sent = {0};
    Output message = new Output();
    loop.onIdle(
        () -> {
          for (long due = (System.nanoTime() - startNanos) / gapNanos; sent[0] < due; ) {
            message.clear().writeLong(startNanos + ++sent[0] * gapNanos).write(PADDING);
            open.get((int) (sent[0] % connections)).write(message);
          }
        });
  }

  @Override
  public boolean canPause() {
    return false;
  }
}

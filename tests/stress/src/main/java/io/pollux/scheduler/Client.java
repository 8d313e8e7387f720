package io.pollux.scheduler;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.pollux.core.Listener;
import io.pollux.stress.Race;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.function.BooleanSupplier;

/** A scheduler on the calling actor's loop, with an echo server there and two targets for it. */
final class Client {
  static final ThreadLocal<Client> OF_ACTOR = ThreadLocal.withInitial(Client::new);

  final List<Target<String, String>> targets;
  final TargetGroup<String, String> group;

  private Client() {
    Scheduler scheduler = Scheduler.builder().loop(Race.loop()).handlers(Handlers.onLoop()).start();
    try {
      Listener echo =
          Race.loop()
              .listen(
                  new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                  connection -> input -> connection.write(input));
      TargetBuilder<String, String> builder =
          scheduler.client(Protocols.lines().pipelined()).maxConnections(1);
      targets = List.of(builder.target(echo.address()), builder.target(echo.address()));
      group = scheduler.group(targets);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  int load() {
    return targets.stream().mapToInt(target -> target.pool.load()).sum();
  }

  /** Runs the loop until the condition holds, or for so long that it clearly never will. */
  static void runUntil(BooleanSupplier condition) {
    long deadline = System.nanoTime() + SECONDS.toNanos(5);
    do {
      Race.loop().runNoWait();
    } while (!condition.getAsBoolean() && System.nanoTime() - deadline < 0);
  }
}

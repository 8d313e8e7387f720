package io.pollux.bench.peers;

import io.pollux.scheduler.Handlers;
import io.pollux.scheduler.Protocols;
import io.pollux.scheduler.Scheduler;
import io.pollux.scheduler.Target;
import java.io.IOException;
import java.time.Duration;

/** Pollux's client, with its futures on its one loop as Netty's are. */
public final class PoolClient {
  private PoolClient() {}

  public static void main(String[] args) throws IOException {
    Scheduler scheduler = Scheduler.builder().loops(1).handlers(Handlers.onLoop()).start();
    Target<String, String> target =
        scheduler
            .client(Protocols.lines())
            .maxConnections(ClientScript.CONNECTIONS)
            .requestTimeout(Duration.ofMinutes(10)) // requests stand still while the peer warms up
            .target(ClientScript.awaitBackend());
    ClientScript.run(target::request);
  }
}

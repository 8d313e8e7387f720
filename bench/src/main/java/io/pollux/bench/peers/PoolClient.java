package io.pollux.bench.peers;

import io.pollux.scheduler.Handlers;
import io.pollux.scheduler.Protocols;
import io.pollux.scheduler.Scheduler;
import io.pollux.scheduler.Target;
import java.io.IOException;

/** Pollux's client, with its futures on its one loop as Netty's are. */
public final class PoolClient {
  private PoolClient() {}

  public static void main(String[] args) throws IOException {
    Scheduler scheduler = Scheduler.builder().loops(1).handlers(Handlers.onLoop()).start();
    Target<String, String> target =
        scheduler
            .client(Protocols.lines())
            .maxConnections(ClientScript.CONNECTIONS)
            .target(ClientScript.awaitBackend());
    ClientScript.run(target::request);
  }
}

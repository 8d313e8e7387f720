package io.pollux.bench.peers;

import io.pollux.scheduler.Handlers;
import io.pollux.scheduler.Protocols;
import io.pollux.scheduler.Scheduler;
import io.pollux.scheduler.Service;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** A Pollux service with the default limits, which answers at most 4,000 requests a second. */
public final class SlowService {
  private SlowService() {}

  public static void main(String[] args) throws IOException {
    Scheduler scheduler = Scheduler.builder().loops(1).handlers(Handlers.pool(4)).start();
    Service service =
        scheduler.serve(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            Protocols.lines().pipelined(),
            (_, _) -> {
              Thread.sleep(1);
              return "";
            });
    System.out.println("listening on " + service.address());
  }
}

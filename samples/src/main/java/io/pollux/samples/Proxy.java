package io.pollux.samples;

import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.Listener;
import io.pollux.core.LoopGroup;
import io.pollux.core.LoopOptions;
import io.pollux.samples.flags.ServerFlags;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A TCP tunnel. The pipe carries back-pressure, half-closes and resets both ways. */
@Command(name = "proxy", description = "Tunnels TCP connections.")
final class Proxy implements Callable<Integer> {
  private static final ConnectionHandler UNTIL_PIPED = _ -> {};

  @Mixin ServerFlags server = new ServerFlags();

  @Option(names = "--to", required = true, paramLabel = "HOST:PORT", description = "The backend.")
  InetSocketAddress to = new InetSocketAddress(0);

  @Option(
      names = "--drain",
      paramLabel = "SECONDS",
      description = "How long tunnels may last after SIGTERM (default: ${DEFAULT-VALUE}).")
  int drainSeconds = 5;

  @Override
  public Integer call() throws Exception {
    var backend = new InetSocketAddress(InetAddress.getByName(to.getHostString()), to.getPort());
    LoopOptions options =
        LoopOptions.builder().shutdownTimeout(Duration.ofSeconds(drainSeconds)).build();
    try (LoopGroup loops = server.startLoops(options)) {
      Listener listener = loops.listen(server.address(), client -> tunnel(client, backend));
      ServerFlags.serve(loops, listener.address());
    }
    return 0;
  }

  private static ConnectionHandler tunnel(Connection client, SocketAddress backend) {
    client.pause();
    var _ =
        client
            .loop()
            .connect(backend, _ -> UNTIL_PIPED)
            .whenComplete(
                (upstream, failure) -> {
                  if (failure == null) {
                    var _ = Connection.pipe(client, upstream);
                  } else {
                    System.err.println(failure.getMessage());
                    client.abort();
                  }
                });
    return UNTIL_PIPED;
  }
}

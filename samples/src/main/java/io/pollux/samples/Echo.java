package io.pollux.samples;

import io.pollux.core.ConnectionOptions;
import io.pollux.core.Listener;
import io.pollux.core.ListenerOptions;
import io.pollux.core.LoopGroup;
import io.pollux.core.UnixAbstractAddress;
import io.pollux.samples.flags.ListenerFlags;
import io.pollux.samples.flags.ServerFlags;
import java.io.IOException;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Sends every byte back. Back-pressure, half-close and draining all come from the defaults. */
@Command(name = "echo", description = "Echoes bytes.")
final class Echo implements Callable<Integer> {
  @Mixin ServerFlags server = new ServerFlags();
  @Mixin ListenerFlags listening = new ListenerFlags();

  @Option(names = "--unix", paramLabel = "PATH|@NAME", description = "Listen on a Unix socket.")
  @Nullable String unix;

  @Option(
      names = "--idle-timeout",
      paramLabel = "SECONDS",
      description = "Close a connection that is idle for this long.")
  @Nullable Double idleSeconds;

  @Option(names = "--max-connections", description = "Refuse connections beyond this many.")
  @Nullable Integer maxConnections;

  @Override
  public Integer call() throws Exception {
    try (LoopGroup loops = server.startLoops()) {
      Listener listener =
          loops.listen(address(), options(), connection -> input -> connection.write(input));
      ServerFlags.serve(loops, listener.address());
    }
    return 0;
  }

  private SocketAddress address() {
    if (unix == null) {
      return server.listenAddress();
    }
    return unix.startsWith("@")
        ? UnixAbstractAddress.of(unix.substring(1))
        : UnixDomainSocketAddress.of(unix);
  }

  private ListenerOptions options() throws IOException {
    ConnectionOptions.Builder connections = listening.connections();
    if (idleSeconds != null) {
      connections.idleTimeout(Duration.ofNanos((long) (idleSeconds * 1e9)));
    }
    ListenerOptions.Builder listener = listening.listener(connections);
    if (maxConnections != null) {
      listener.maxConnections(maxConnections);
    }
    return listener.build();
  }
}

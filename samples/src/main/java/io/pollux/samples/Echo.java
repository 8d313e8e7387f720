package io.pollux.samples;

import io.pollux.core.ConnectionOptions;
import io.pollux.core.Listener;
import io.pollux.core.ListenerOptions;
import io.pollux.core.LoopGroup;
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
          loops.listen(server.address(), options(), connection -> input -> connection.write(input));
      ServerFlags.serve(loops, listener.address());
    }
    return 0;
  }

  private ListenerOptions options() {
    ConnectionOptions.Builder connections = ConnectionOptions.builder();
    if (idleSeconds != null) {
      connections.idleTimeout(Duration.ofNanos((long) (idleSeconds * 1e9)));
    }
    ListenerOptions.Builder listener = ListenerOptions.builder().connections(connections.build());
    if (maxConnections != null) {
      listener.maxConnections(maxConnections);
    }
    return listener.build();
  }
}

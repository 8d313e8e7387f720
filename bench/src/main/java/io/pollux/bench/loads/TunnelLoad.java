package io.pollux.bench.loads;

import io.pollux.core.EventLoop;
import io.pollux.core.Listener;
import java.io.IOException;
import java.net.InetSocketAddress;

/** Echoes through a tunnel, whose backend runs here too. */
public record TunnelLoad(InetSocketAddress backend, EchoLoad echoes) implements Load {

  @Override
  public void start(EventLoop loop, InetSocketAddress tunnel, Tally tally) throws IOException {
    try (Listener _ = loop.listen(backend, connection -> input -> connection.write(input))) {
      echoes.start(loop, tunnel, tally);
    }
  }
}

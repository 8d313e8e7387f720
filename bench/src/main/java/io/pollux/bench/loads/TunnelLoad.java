package io.pollux.bench.loads;

import io.pollux.core.EventLoop;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;

/** Echoes through a tunnel, whose backend runs here too. */
public record TunnelLoad(InetSocketAddress backend, EchoLoad echoes) implements Load {
  public static TunnelLoad toFreePort(EchoLoad echoes) throws IOException {
    try (ServerSocket trial = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return new TunnelLoad((InetSocketAddress) trial.getLocalSocketAddress(), echoes);
    }
  }

  @Override
  public void start(EventLoop loop, InetSocketAddress tunnel, Tally tally) throws IOException {
    loop.listen(backend, connection -> input -> connection.write(input));
    echoes.start(loop, tunnel, tally);
  }
}

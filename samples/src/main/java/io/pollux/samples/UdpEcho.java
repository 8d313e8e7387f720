package io.pollux.samples;

import io.pollux.core.EventLoop;
import io.pollux.core.LoopGroup;
import io.pollux.core.UdpOptions;
import io.pollux.samples.flags.ServerFlags;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Sends every datagram back. Each loop has a socket, and the kernel shares the senders out. */
@Command(name = "udp-echo", description = "Echoes datagrams.")
final class UdpEcho implements Callable<Integer> {
  @Mixin ServerFlags server = new ServerFlags();

  @Override
  public Integer call() throws Exception {
    try (LoopGroup loops = server.startLoops()) {
      InetSocketAddress address = unusedAddress();
      UdpOptions shared = UdpOptions.builder().reusePort(true).build();
      for (EventLoop loop : loops.loops()) {
        loop.bindUdp(address, shared, datagram -> datagram.reply(datagram.input()));
      }
      ServerFlags.serve(loops, address);
    }
    return 0;
  }

  /** Sockets that share a port would also share it with a second copy of this program. */
  private InetSocketAddress unusedAddress() throws IOException {
    try (EventLoop trial = EventLoop.create()) {
      return trial.bindUdp(server.address(), _ -> {}).address();
    }
  }
}

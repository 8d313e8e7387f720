package io.pollux.bench.loads;

import io.pollux.core.Datagram;
import io.pollux.core.DatagramHandler;
import io.pollux.core.EventLoop;
import io.pollux.core.UdpOptions;
import io.pollux.core.UdpSocket;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.Random;

/** Sockets that each keep one datagram in flight. So few fit the server's buffer: none is lost. */
public record DatagramLoad(int sockets, int messageBytes) implements Load {
  @Override
  public void start(EventLoop loop, InetSocketAddress server, Tally tally) throws IOException {
    UdpOptions connected = UdpOptions.builder().connectTo(server).build();
    for (int i = 0; i < sockets; i++) {
      Pinger pinger = new Pinger(new byte[messageBytes], tally);
      new Random(i).nextBytes(pinger.message);
      pinger.send(loop.bindUdp(new InetSocketAddress(server.getAddress(), 0), connected, pinger));
    }
  }

  private static final class Pinger implements DatagramHandler {
    private final byte[] message;
    private final Tally tally;
    private long sentNanos;

    Pinger(byte[] message, Tally tally) {
      this.message = message;
      this.tally = tally;
    }

    void send(UdpSocket socket) {
      sentNanos = System.nanoTime();
      socket.send(message);
    }

    @Override
    public void onDatagram(Datagram datagram) {
      if (!Arrays.equals(datagram.input().readBytes(), message)) {
        tally.fail(new IOException("a reply is not what was sent"));
      }
      tally.reply(System.nanoTime() - sentNanos);
      send(datagram.socket());
    }
  }
}

package io.pollux.bench.loads;

import io.pollux.core.Datagram;
import io.pollux.core.DatagramHandler;
import io.pollux.core.EventLoop;
import io.pollux.core.UdpOptions;
import io.pollux.core.UdpSocket;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import java.util.Random;

/**
 * Sockets that each keep {@code depth} equal datagrams in flight. So few fit the server's buffer:
 * none is lost.
 */
public record DatagramLoad(int sockets, int depth, int messageBytes) implements Load {
  @Override
  public void start(EventLoop loop, InetSocketAddress server, Tally tally) throws IOException {
    UdpOptions connected = UdpOptions.builder().connectTo(server).build();
    for (int i = 0; i < sockets; i++) {
      Pinger pinger = new Pinger(new byte[messageBytes], tally);
      new Random(i).nextBytes(pinger.message);
      UdpSocket socket =
          loop.bindUdp(new InetSocketAddress(server.getAddress(), 0), connected, pinger);
      for (int sent = 0; sent < depth; sent++) {
        pinger.send(socket);
      }
    }
  }

  private static final class Pinger implements DatagramHandler {
    private final byte[] message;
    private final Tally tally;
    private final Queue<Long> sentNanos = new ArrayDeque<>();

    Pinger(byte[] message, Tally tally) {
      this.message = message;
      this.tally = tally;
    }

    void send(UdpSocket socket) {
      sentNanos.add(System.nanoTime());
      socket.send(message);
    }

    @Override
    public void onDatagram(Datagram datagram) {
      if (!Arrays.equals(datagram.input().readBytes(), message)) {
        tally.fail(new IOException("a reply is not what was sent"));
      }
      tally.reply(System.nanoTime() - sentNanos.remove());
      send(datagram.socket());
    }
  }
}

package io.pollux.core.udp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.pollux.core.Datagram;
import io.pollux.core.DatagramHandler;
import io.pollux.core.UdpSocket;
import io.pollux.testing.Waits;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** A datagram handler that records what it hears. */
class Inbox implements DatagramHandler {
  final BlockingQueue<Arrival> arrivals = new LinkedBlockingQueue<>();
  final BlockingQueue<IOException> errors = new LinkedBlockingQueue<>();
  final BlockingQueue<UdpSocket> closed = new LinkedBlockingQueue<>();

  record Arrival(
      String text, boolean truncated, InetSocketAddress sender, InetSocketAddress destination) {}

  @Override
  public void onDatagram(Datagram datagram) {
    String text = new String(datagram.input().readBytes(), ISO_8859_1);
    arrivals.add(
        new Arrival(text, datagram.isTruncated(), datagram.sender(), datagram.destination()));
  }

  @Override
  public void onError(UdpSocket socket, IOException error) {
    errors.add(error);
  }

  @Override
  public void onClose(UdpSocket socket) {
    closed.add(socket);
  }

  Arrival take() throws InterruptedException {
    return requireNonNull(arrivals.poll(Waits.PATIENCE_SECONDS, SECONDS), "nothing arrived");
  }
}

package io.pollux.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.checkFromIndexSize;

import io.pollux.core.internal.buffer.Window;
import io.pollux.core.internal.datagram.DatagramReceiver;
import java.net.InetSocketAddress;

/**
 * A datagram that has arrived. It is borrowed: outside {@link DatagramHandler#onDatagram}, its
 * methods throw {@link IllegalStateException}. To answer later, keep {@link #sender} and {@link
 * #localAddress}, and pass them to {@link UdpSocket#send(byte[], int, int, InetSocketAddress,
 * InetSocketAddress)}.
 */
public final class Datagram {
  private final UdpSocket socket;
  private final Input input;

  Datagram(UdpSocket socket, Input input) {
    this.socket = socket;
    this.input = input;
  }

  /** Returns the socket that it came to. */
  public UdpSocket socket() {
    return socket;
  }

  /** Returns the content. What is left unread is dropped. */
  public Input input() {
    receiver();
    return input;
  }

  /** Returns whether the content was cut at {@link UdpOptions.Builder#maxDatagramBytes}. */
  public boolean isTruncated() {
    return receiver().isTruncated(socket.port);
  }

  /** Returns where it came from. */
  public InetSocketAddress sender() {
    return receiver().sender();
  }

  /** Returns where it was sent, which may be a broadcast address or a multicast group. */
  public InetSocketAddress destination() {
    return receiver().local(socket.port, false);
  }

  /** Returns where a reply leaves from: the {@link #destination}, if that is this machine's own. */
  public InetSocketAddress localAddress() {
    return receiver().local(socket.port, true);
  }

  /** Sends {@code text} back as UTF-8. Returns false if it was dropped at once. */
  public boolean reply(String text) {
    return reply(text.getBytes(UTF_8));
  }

  /** Sends a copy of {@code bytes} back. */
  public boolean reply(byte[] bytes) {
    return reply(bytes, 0, bytes.length);
  }

  /** Sends a copy of what {@code output} holds back. */
  public boolean reply(Output output) {
    return reply(output.array(), 0, output.size());
  }

  /** Sends all of {@code unread} back, and consumes it. */
  public boolean reply(Input unread) {
    int length = unread.available();
    Window source = unread.consume(length);
    boolean accepted = reply(source.bytes(), source.start, length);
    source.start += length;
    return accepted;
  }

  /** Sends a copy of {@code length} bytes back, starting at {@code offset}. */
  public boolean reply(byte[] bytes, int offset, int length) {
    checkFromIndexSize(offset, length, bytes.length);
    return receiver().reply(socket.port, bytes, offset, length);
  }

  private DatagramReceiver receiver() {
    if (!input.isLent()) {
      throw new IllegalStateException("a Datagram is valid only inside its callback");
    }
    return socket.port.receiver();
  }
}

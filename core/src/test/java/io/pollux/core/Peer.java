package io.pollux.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.SocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.Random;

/** The other end of a connection: one of the JDK's blocking sockets. */
class Peer implements AutoCloseable {
  final SocketChannel channel;
  InputStream in;
  OutputStream out;

  Peer(SocketChannel channel) {
    this.channel = channel;
    in = Channels.newInputStream(channel);
    out = Channels.newOutputStream(channel);
  }

  static Peer connect(SocketAddress address) throws IOException {
    return new Peer(SocketChannel.open(address));
  }

  static byte[] randomBytes(int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return bytes;
  }

  void send(String text) throws IOException {
    send(text.getBytes(UTF_8));
  }

  void send(byte[] bytes) throws IOException {
    out.write(bytes);
  }

  void expect(String text) throws IOException {
    assertThat(new String(in.readNBytes(text.getBytes(UTF_8).length), UTF_8)).isEqualTo(text);
  }

  void expect(byte[] bytes) throws IOException {
    assertThat(in.readNBytes(bytes.length)).isEqualTo(bytes);
  }

  void expectEnd() throws IOException {
    assertThat(in.read()).as("the end of the stream").isEqualTo(-1);
  }

  void assertEchoes(String text) throws IOException {
    send(text);
    expect(text);
  }

  void shutdownOutput() throws IOException {
    channel.shutdownOutput();
  }

  void reset() throws IOException {
    channel.setOption(StandardSocketOptions.SO_LINGER, 0);
    channel.close();
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}

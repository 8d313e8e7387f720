package io.pollux.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.SocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.Random;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;

/** The other end of a connection: one of the JDK's blocking sockets. */
public class Peer implements AutoCloseable {
  public static final ThreadLocal<SSLContext> TLS =
      ThreadLocal.withInitial(Certificates::jdkContext);

  public final SocketChannel channel;
  public SSLSocket tls;
  public InputStream in;
  public OutputStream out;

  public Peer(SocketChannel channel) {
    this.channel = channel;
    in = Channels.newInputStream(channel);
    out = Channels.newOutputStream(channel);
  }

  public static Peer connect(SocketAddress address) throws IOException {
    return new Peer(SocketChannel.open(address));
  }

  public void startTls() throws IOException {
    channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
    tls =
        (SSLSocket)
            TLS.get()
                .getSocketFactory()
                .createSocket(channel.socket(), "localhost", channel.socket().getPort(), false);
    tls.startHandshake();
    in = tls.getInputStream();
    out = tls.getOutputStream();
  }

  public static byte[] randomBytes(int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return bytes;
  }

  public void send(String text) throws IOException {
    send(text.getBytes(UTF_8));
  }

  public void send(byte[] bytes) throws IOException {
    out.write(bytes);
  }

  public void expect(String text) throws IOException {
    assertThat(new String(in.readNBytes(text.getBytes(UTF_8).length), UTF_8)).isEqualTo(text);
  }

  public void expect(byte[] bytes) throws IOException {
    assertThat(in.readNBytes(bytes.length)).isEqualTo(bytes);
  }

  public void expectEnd() throws IOException {
    assertThat(in.read()).as("the end of the stream").isEqualTo(-1);
  }

  public void assertEchoes(String text) throws IOException {
    send(text);
    expect(text);
  }

  public void shutdownOutput() throws IOException {
    if (tls != null) {
      tls.shutdownOutput();
    }
    channel.shutdownOutput();
  }

  public void reset() throws IOException {
    channel.setOption(StandardSocketOptions.SO_LINGER, 0);
    channel.close();
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }

  /** Closes as a tidy program would: under TLS, with close_notify and no ticket left unread. */
  public void hangUp() throws IOException {
    shutdownOutput();
    channel.configureBlocking(false);
    channel.read(ByteBuffer.allocate(16 * 1024));
    close();
  }
}

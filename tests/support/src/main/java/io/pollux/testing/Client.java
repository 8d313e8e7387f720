package io.pollux.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;

/** One of the JDK's sockets, talking to a sample on loopback. */
public record Client(Socket socket) implements AutoCloseable {
  public static Client connect(int port) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setSoTimeout(20_000);
    return new Client(socket);
  }

  public void send(String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(UTF_8));
  }

  public void expect(String text) throws IOException {
    assertThat(socket.getInputStream().readNBytes(text.length())).asString(UTF_8).isEqualTo(text);
  }

  public void assertEchoes(String text) throws IOException {
    send(text);
    expect(text);
  }

  public void expectEnd() throws IOException {
    assertThat(socket.getInputStream().read()).isEqualTo(-1);
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}

package io.pollux.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pollux.testing.Waits;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A listener behind a balancer that speaks the PROXY protocol. */
class ProxyProtocolTest {
  private static final String HEADER = "PROXY TCP4 192.0.2.1 192.0.2.2 1 2\r\n";

  @RegisterExtension final Loops loops = new Loops();

  private Socket dial(ListenerOptions options) throws IOException {
    InetSocketAddress any = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    Listener listener =
        loops
            .running()
            .listen(
                any,
                options,
                connection ->
                    input -> {
                      String line = input.readLine();
                      if (line != null) {
                        connection.write(
                            line
                                + " from "
                                + connection.remoteAddress()
                                + " to "
                                + connection.localAddress());
                        connection.close();
                      }
                    });
    Socket socket = loops.closeLater(new Socket(any.getAddress(), listener.port()));
    socket.setSoTimeout(Waits.PATIENCE_SECONDS * 1000);
    return socket;
  }

  private static ListenerOptions trusting(boolean trusted) {
    return ListenerOptions.builder().proxyProtocol(_ -> trusted).build();
  }

  private static String ask(Socket socket, String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(UTF_8));
    return new String(socket.getInputStream().readAllBytes(), UTF_8);
  }

  @Test
  void theHandlerGetsTheAddressesAndTheBytesBehindTheHeader() throws Exception {
    assertThat(ask(dial(trusting(true)), HEADER + "hello\n"))
        .isEqualTo("hello from /192.0.2.1:1 to /192.0.2.2:2");
  }

  @Test
  void aStrangersHeaderIsOnlyData() throws Exception {
    assertThat(ask(dial(trusting(false)), HEADER)).startsWith(HEADER.trim() + " from /127.0.0.1:");
  }

  @Test
  void aBalancerThatSendsNoneIsRefused() throws Exception {
    Socket socket = dial(trusting(true));

    assertThatThrownBy(() -> ask(socket, "hello\n")).isInstanceOf(SocketException.class);
    assertThat(loops.nextError()).hasMessageContaining("did not begin with a PROXY header");
  }

  @Test
  void tlsBeginsAfterTheHeaderEvenInTheSameSegment() throws Exception {
    Socket plain = dial(trusting(true).withTls(Certificates.server()));
    OutputStream joined = new BufferedOutputStream(plain.getOutputStream());
    joined.write(HEADER.getBytes(UTF_8));
    Socket wrapped =
        new Socket() {
          @Override
          public boolean isConnected() {
            return true;
          }

          @Override
          public InputStream getInputStream() throws IOException {
            return plain.getInputStream();
          }

          @Override
          public OutputStream getOutputStream() {
            return joined;
          }
        };

    try (wrapped;
        Socket tls =
            Certificates.jdkContext()
                .getSocketFactory()
                .createSocket(wrapped, "localhost", 1, false)) {
      assertThat(ask(tls, "hello\n")).isEqualTo("hello from /192.0.2.1:1 to /192.0.2.2:2");
    }
  }
}

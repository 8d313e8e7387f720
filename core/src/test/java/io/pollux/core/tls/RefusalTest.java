package io.pollux.core.tls;

import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.next;
import static io.pollux.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.core.Certificates;
import io.pollux.core.ClientTls;
import io.pollux.core.CloseReason;
import io.pollux.core.Connection;
import io.pollux.core.Listener;
import io.pollux.core.Loops;
import io.pollux.core.Probe;
import io.pollux.core.Variant;
import io.pollux.testing.Tool;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How each side learns that the other has turned its certificate down. */
@ParameterizedClass
@EnumSource(
    value = Variant.class,
    names = {"TLS_PLAIN", "TLS_BATCHED", "TLS_OPENSSL_PLAIN"})
class RefusalTest extends TlsSuite {
  @ParameterizedTest
  @CsvSource({
    "-tls1_2, unknown_ca",
    "-tls1_3, unknown_ca",
    "-tls1_3 -ciphersuites TLS_CHACHA20_POLY1305_SHA256, unknown_ca",
    "-tls1_3 -CAfile ca.pem -verify_hostname other, bad_certificate",
    "-tls1_3 -CAfile ca.pem -attime 1, bad_certificate"
  })
  void serverNamesTheClientsAlert(String options, String alert) throws Exception {
    Listener listener = listen(server("localhost"), ECHO);
    String command = "openssl s_client -verify_return_error " + options + " -connect 127.0.0.1:";
    loops.closeLater(new Tool(Certificates.directory(), command + listener.port()));
    assertThat(next(handshakeFailures))
        .isInstanceOf(SSLHandshakeException.class)
        .hasMessageEndingWith("Received fatal alert: " + alert);
  }

  @ParameterizedTest
  @CsvSource({", false", "stranger, false", "alice, true"})
  void closeWaitsForTheServersVerdict(String name, boolean accepted) throws Exception {
    BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();
    Executor onceTheClientIsIn =
        task -> {
          if (probe.connection == null) {
            task.run();
          } else {
            tasks.add(task);
          }
        };
    Listener listener =
        listen(
            server("localhost")
                .requireClientCertificate(Certificates.trust())
                .handshakeExecutor(onceTheClientIsIn),
            new Probe());
    ClientTls.Builder tls =
        name == null ? client() : client().identity(Certificates.identity(name));
    writeAndClose(get(dial(listener.address(), tls, probe)));
    until(
        "the client has ended",
        () -> {
          Runnable task = tasks.poll();
          if (task != null) {
            task.run();
          }
          return probe.closed.isDone();
        });
    probe.assertClosed(accepted ? CloseReason.FINISHED : CloseReason.TLS_FAILED);
  }

  @Test
  void serverThatHangsUpWithoutAVerdictHasNotAccepted() throws Exception {
    Listener listener =
        listen(
            server("localhost")
                .requireClientCertificate(Certificates.trust())
                .handshakeExecutor(
                    task -> {
                      if (probe.connection == null) {
                        task.run();
                      }
                    }),
            ECHO);
    // A relay, which takes all that the client sends, so that its end is no reset.
    ServerSocket relay = loops.closeLater(new ServerSocket(0, 1, ANY_PORT.getAddress()));
    CompletableFuture<Connection> attempt = dial(relay.getLocalSocketAddress(), client(), probe);
    Socket near = loops.closeLater(relay.accept());
    Socket far = loops.closeLater(new Socket(ANY_PORT.getAddress(), listener.port()));
    loops.inBackgroundAllowing(
        IOException.class, () -> far.getInputStream().transferTo(near.getOutputStream()));
    loops.inBackgroundAllowing(
        IOException.class,
        () -> {
          near.getInputStream().transferTo(far.getOutputStream());
          near.shutdownOutput();
        });
    writeAndClose(get(attempt));
    probe.assertClosed(CloseReason.TLS_TRUNCATED);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void closeDoesNotWaitForAServerThatHasNothingToJudge(boolean askedAndAnswered) throws Exception {
    ServerSocket server = loops.closeLater(new ServerSocket(0, 1, ANY_PORT.getAddress()));
    CompletableFuture<Connection> attempt = dial(server.getLocalSocketAddress(), client(), probe);
    Socket plain = loops.closeLater(server.accept());
    SSLSocket tls =
        (SSLSocket)
            Certificates.jdkContext("localhost")
                .getSocketFactory()
                .createSocket(plain, null, false);
    tls.setWantClientAuth(askedAndAnswered);
    tls.startHandshake();
    writeAndClose(get(attempt));
    probe.assertClosed(CloseReason.FINISHED);
  }

  private void writeAndClose(Connection connection) throws Exception {
    connection.write("an order");
    CompletableFuture<?> flushed = connection.flushed(); // after the close it may have failed
    connection.close();
    get(flushed);
    Loops.letPass(loop(), Duration.ofMillis(300)); // for the kernel to acknowledge it all
  }
}

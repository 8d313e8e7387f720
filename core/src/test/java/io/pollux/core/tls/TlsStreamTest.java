package io.pollux.core.tls;

import static io.pollux.core.Loops.assertSleeps;
import static io.pollux.core.Peer.randomBytes;
import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.on;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.pollux.core.Certificates;
import io.pollux.core.CloseReason;
import io.pollux.core.Internals;
import io.pollux.core.Listener;
import io.pollux.core.Output;
import io.pollux.core.Peer;
import io.pollux.core.Probe;
import io.pollux.core.ServerTls;
import io.pollux.core.Variant;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(
    value = Variant.class,
    names = {"TLS_PLAIN", "TLS_BATCHED", "TLS_OPENSSL_PLAIN"})
class TlsStreamTest extends TlsSuite {
  /** The handshake of the listener that {@link #listenForStartTls} makes. */
  private volatile CompletableFuture<Void> serverSecured;

  @Test
  void endWithoutCloseNotifyIsTruncationAfterTheLastByte() throws Exception {
    Peer peer = open(probe);
    probe.connection.pause();
    assertSleeps(loop());
    peer.send("the first half");
    peer.channel.shutdownOutput();
    probe.connection.resume();
    probe.assertClosed(CloseReason.TLS_TRUNCATED);
    probe.awaitText("the first half");
    assertThat(probe.events).containsExactly("close");
  }

  @Test
  void closeNotifyUnderTls12EndsTheOutputToo() throws Exception {
    Peer peer = connect(listen(server("localhost").versions("TLSv1.2"), probe));
    peer.send("question");
    peer.tls.shutdownOutput();
    probe.awaitEvent("end");
    assertSleeps(loop());
    probe.connection.write("answer");
    probe.assertClosed(CloseReason.TLS_FAILED);
    assertThat(probe.cause).hasMessageContaining("6 bytes were not sent");
    assertThat(probe.events).containsExactly("end", "close");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void closeNotifyWhileOutputWaitsIsOneEndAndNoSpin(boolean latest) throws Exception {
    ServerTls tls = server("localhost").versions(latest ? "TLSv1.3" : "TLSv1.2").build();
    Peer peer = open(options -> smallBuffer(options).tls(tls).pauseWhenUnwritable(false), probe);
    long written = fill(probe.connection);
    peer.tls.shutdownOutput();
    probe.awaitEvent("end");
    assertSleeps(loop());
    if (latest) {
      peer.in.skipNBytes(written);
    } else {
      var _ = catchThrowable(peer.in::readAllBytes);
      probe.assertClosed(CloseReason.TLS_FAILED);
    }
    assertThat(probe.events).containsOnlyOnce("end");
  }

  @Test
  void forgedRecordFailsTheConnectionWithAnAlert() throws Exception {
    Peer peer = open(probe);
    peer.channel.write(
        ByteBuffer.wrap(
            new Output().write(new byte[] {23, 3, 3, 0, 40}).write(randomBytes(40)).toByteArray()));
    probe.assertClosed(CloseReason.TLS_FAILED);
    assertThatThrownBy(peer.in::read).hasMessageContaining("bad_record_mac");
  }

  @Test
  void oversizedRecordIsRefusedFromItsHeader() throws Exception {
    open(probe).channel.write(ByteBuffer.wrap(new byte[] {23, 3, 3, -1, -1}));
    probe.assertClosed(CloseReason.TLS_FAILED);
    assertThat(probe.cause).hasMessageContaining("larger than TLS allows");
  }

  @Test
  void renegotiationIsRefused() throws Exception {
    Peer peer = connect(listen(server("localhost").versions("TLSv1.2"), probe));
    peer.tls.startHandshake();
    probe.assertClosed(CloseReason.TLS_FAILED);
    assertThat(probe.cause).hasMessageContaining("renegotiate");
  }

  @Test
  void keyUpdatesPassUnnoticed() throws Exception {
    Peer peer = connect(listen(ECHO));
    for (int i = 0; i < 3; i++) {
      peer.tls.startHandshake();
      peer.assertEchoes("key " + i);
    }
  }

  @Test
  void idleConnectionHoldsNoBuffer() throws Exception {
    connect(listen(ECHO)).assertEchoes("x".repeat(100_000));
    assertThat(on(loop(), () -> Internals.queuedChunkBytes(loop()))).isZero();
  }

  @Test
  void startTlsKeepsEachWriteOnItsSideOfTheHandshake() throws Exception {
    Peer peer = connectInTheClear(listenForStartTls());
    peer.send("STARTTLS\n");
    peer.expect("go ahead\n");
    peer.startTls();
    peer.expect("secret\n");
    peer.send("more\n");
    probe.awaitText("more\n");
    get(serverSecured);
  }

  @Test
  void commandSmuggledBehindStartTlsIsNeverInput() throws Exception {
    connectInTheClear(listenForStartTls()).send("STARTTLS\nDELETE everything\n");
    probe.assertClosed(CloseReason.TLS_FAILED);
    assertThat(probe.cause).hasMessageContaining("plain text");
    assertThat(probe.received.size()).isZero();
    assertThatThrownBy(() -> get(serverSecured)).hasCause(probe.cause);
  }

  @Test
  void helloThatCameWithTheCommandIsUsed() throws Exception {
    Peer eager = connectInTheClear(listenForStartTls());
    eager.send(new Output().write("STARTTLS\n").write(clientHello()).toByteArray());
    eager.expect("go ahead\n\026");
    eager.reset();
    get(probe.closed);
    assertThatThrownBy(() -> get(serverSecured)).hasCause(probe.cause);
  }

  @Test
  void clientCanStartTlsOnce() throws Exception {
    CompletableFuture<CompletableFuture<Void>> secured = new CompletableFuture<>();
    Probe client = new Probe();
    get(
        loop()
            .connect(
                listenForStartTls().address(),
                connection -> {
                  connection.write("STARTTLS\n");
                  client.connection = connection;
                  return input -> {
                    if (input.readLine() != null) {
                      secured.complete(connection.startTls(Certificates.client()));
                      connection.setHandler(client);
                    }
                  };
                }));
    get(get(secured));
    client.awaitText("secret\n");
    get(serverSecured);
    assertThatThrownBy(() -> on(loop(), () -> client.connection.startTls(Certificates.client())))
        .hasMessageContaining("already uses TLS");
  }

  private Listener listenForStartTls() throws IOException {
    return loop()
        .listen(
            ANY_PORT,
            connection ->
                input -> {
                  if (input.readLine() != null) {
                    connection.write("go ahead\n");
                    serverSecured = connection.startTls(Certificates.server());
                    connection.write("secret\n");
                    connection.setHandler(probe.open(connection));
                  }
                });
  }
}

package io.pollux.core.tls;

import static io.pollux.core.Loops.assertSleeps;
import static io.pollux.core.Loops.letPass;
import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.next;
import static io.pollux.testing.Waits.on;
import static io.pollux.testing.Waits.until;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.pollux.core.Certificates;
import io.pollux.core.ClientTls;
import io.pollux.core.CloseReason;
import io.pollux.core.Connection;
import io.pollux.core.ConnectionOptions;
import io.pollux.core.Internals;
import io.pollux.core.Listener;
import io.pollux.core.ListenerOptions;
import io.pollux.core.LoopGroup;
import io.pollux.core.Loops;
import io.pollux.core.Peer;
import io.pollux.core.Probe;
import io.pollux.core.ServerTls;
import io.pollux.core.UnixAbstractAddress;
import io.pollux.core.Variant;
import io.pollux.testing.TimerHold;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(
    value = Variant.class,
    names = {"TLS_PLAIN", "TLS_BATCHED", "TLS_OPENSSL_PLAIN"})
class HandshakeTest extends TlsSuite {
  @ParameterizedTest
  @CsvSource({
    "TLSv1.2, localhost",
    "TLSv1.3, localhost",
    "TLSv1.2, rsa",
    "TLSv1.3, rsa",
    "TLSv1.3, ed25519"
  })
  void bothEndsSeeWhatWasAgreedBeforeTheirFirstByte(String version, String name) throws Exception {
    Listener listener =
        listen(
            server(name).applicationProtocols("h2", "http/1.1"),
            connection -> {
              connection.write(
                  connection.applicationProtocol() + " " + connection.tlsSession().getProtocol());
              return ECHO.open(connection);
            });
    Connection connection =
        get(
            dial(
                listener.address(),
                client()
                    .serverName("localhost")
                    .versions(version)
                    .applicationProtocols("http/1.1", "h2"),
                probe));
    assertThat(peerName(connection)).isEqualTo("CN=" + name);
    assertThat(connection.applicationProtocol()).isEqualTo("h2");
    probe.awaitText("h2 " + version);
    connection.close();
    probe.assertClosed(CloseReason.FINISHED);
  }

  @ParameterizedTest
  @CsvSource({
    "www.shop.test, exact",
    "WWW.Shop.test., exact",
    "cart.shop.test, wildcard",
    "intranet, exact",
    "127.0.0.1, localhost"
  })
  void eachNameGetsItsCertificate(String name, String certificate) throws Exception {
    Listener listener = listen(server("localhost", "wildcard", "exact"), ECHO);
    InetAddress named = InetAddress.getByAddress(name, ANY_PORT.getAddress().getAddress());
    assertThat(peerName(get(dial(new InetSocketAddress(named, listener.port()), client(), probe))))
        .isEqualTo("CN=" + certificate);
  }

  @Test
  void clientThatKnowsOnlyRsaGetsTheRsaTwin() throws Exception {
    Listener listener = listen(server("localhost", "rsa"), ECHO);
    ClientTls.Builder old =
        client()
            .parameters(
                it -> it.setCipherSuites(new String[] {"TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"}));
    assertThat(peerName(get(dial(listener.address(), old, probe)))).isEqualTo("CN=rsa");
  }

  @ParameterizedTest
  @CsvSource({"wildcard, No subject alternative|lacks the name", "stranger, certification path"})
  void wrongNameOrAuthorityFailsAtBothEnds(String certificate, String cause) throws Exception {
    Listener listener = listen(server(certificate), probe);
    assertThatThrownBy(() -> get(dial(listener.address(), client(), probe)))
        .cause()
        .isInstanceOf(SSLHandshakeException.class)
        .hasMessageMatching(".*:" + listener.port() + ".*(" + cause + ").*");
    assertThat(next(handshakeFailures))
        .isInstanceOf(SSLHandshakeException.class)
        .hasMessageContaining("fatal alert");
    assertThat(probe.connection).isNull();
  }

  @Test
  void byDefaultOnlyTheJdksAuthoritiesAreTrusted() throws Exception {
    Listener listener = listen(server("localhost"), ECHO);
    assertThatThrownBy(() -> get(dial(listener.address(), ClientTls.builder(), probe)))
        .hasCauseInstanceOf(SSLHandshakeException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
  void clientCertificateIsCheckedAndItsRefusalIsExplained(String version) throws Exception {
    Listener listener =
        listen(
            server("localhost").versions(version).requireClientCertificate(Certificates.trust()),
            probe);
    Probe stranger = new Probe();
    Throwable refusal =
        catchThrowable(
            () -> {
              // Under TLS 1.3 a client is done before the server has looked at its certificate.
              Connection connection =
                  get(
                      dial(
                          listener.address(),
                          client().identity(Certificates.identity("stranger")),
                          stranger));
              connection.write(new byte[32 * MIB]);
              get(connection.flushed());
            });
    assertThat(refusal)
        .cause()
        .isInstanceOf(SSLException.class)
        .hasMessageContaining("fatal alert");
    assertThat(next(handshakeFailures)).isInstanceOf(SSLHandshakeException.class);
    assertThat(probe.connection).isNull();

    get(dial(listener.address(), client().identity(Certificates.identity("alice")), new Probe()));
    assertThat(peerName(probe.awaitOpen())).isEqualTo("CN=alice");
  }

  @Test
  void requestedCertificateMayBeLeftOut() throws Exception {
    connect(listen(server("localhost").requestClientCertificate(Certificates.trust()), probe));
    assertThatThrownBy(() -> peerName(probe.awaitOpen()))
        .isInstanceOf(SSLPeerUnverifiedException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
  void sessionsResumeUntilTheCertificateIsSwapped(String version) throws Exception {
    ServerTls tls = server("localhost").versions(version).build();
    Listener listener = loop().listen(ANY_PORT, ListenerOptions.of(tls), ECHO);
    ConnectionOptions options = ConnectionOptions.of(client().build());
    Callable<Connection> visit =
        () -> {
          Probe visitor = new Probe();
          get(loop().connect(listener.address(), options, visitor)).write("hello");
          visitor.awaitText("hello");
          return visitor.connection;
        };
    get(loop().connect(listener.address(), options, probe)).write("a");
    probe.awaitText("a");
    letPass(loop(), ofMillis(5)); // a resumed session is known by its time of birth
    assertThat(visit.call().tlsSession().getCreationTime())
        .isEqualTo(probe.connection.tlsSession().getCreationTime());

    tls.setIdentities(Certificates.identity("rsa"));
    assertThat(peerName(visit.call())).isEqualTo("CN=rsa");
    probe.connection.write("b");
    probe.awaitText("ab");
  }

  @Test
  void anyContextServesOnEitherSide() throws Exception {
    AtomicInteger tasks = new AtomicInteger();
    ServerTls.Builder server =
        ServerTls.builder(Certificates.jdkContext("rsa"))
            .parameters(it -> it.setNeedClientAuth(true))
            .handshakeExecutor(
                task -> {
                  tasks.incrementAndGet();
                  task.run();
                });
    get(
        dial(
            listen(server, probe).address(),
            ClientTls.builder(Certificates.jdkContext("alice")),
            new Probe()));
    assertThat(peerName(probe.awaitOpen())).isEqualTo("CN=alice");
    assertThat(tasks).hasPositiveValue();
  }

  @Test
  void settingsThatCannotWorkAreRefusedAtOnce() {
    assertThatThrownBy(() -> server("localhost").versions("TLSv9").build())
        .hasMessageContaining("TLSv9");
    assertThatThrownBy(() -> listen(options -> options.tls(Certificates.client()), ECHO))
        .hasMessageContaining("needs a ServerTls");
    assertThatThrownBy(() -> loop().connect(ANY_PORT, serverOptions().build(), probe))
        .hasMessageContaining("needs a ClientTls");
    assertThatThrownBy(() -> dial(UnixAbstractAddress.of("nameless"), client(), probe))
        .hasMessageContaining("serverName");
  }

  @Test
  void plainTextIsNamedWithoutBreakingTheLogsLine() throws Exception {
    Listener listener =
        loop()
            .listen(
                ANY_PORT,
                ListenerOptions.of(ServerTls.of(Certificates.identity("localhost"))),
                probe);
    connectInTheClear(listener).close(); // a health check, which is no failure
    connectInTheClear(listener).send("GET /\r\n");
    assertThat(loops.nextError()).hasMessageContaining("plain text, not TLS: \"GET /\\x0d\\x0a\"");
    connectInTheClear(listener).send("too soon to report again");
    connect(listener);
    until("only the real client is left", () -> listener.connectionCount() == 1);
  }

  @Test
  void serverThatSpeaksPlainTextIsNamed() throws Exception {
    Listener listener =
        loop()
            .listen(
                ANY_PORT,
                connection ->
                    input -> connection.write(input.readBytes().length + " bytes of what?"));
    assertThatThrownBy(() -> get(dial(listener.address(), client(), probe)))
        .hasMessageContaining("plain text, not TLS");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3, 100, Integer.MAX_VALUE})
  void clientThatStopsHalfwayIsClosedAtTheDeadline(int sent) throws Exception {
    TimerHold timers = useLoopWithTimersHeld();
    Listener listener = listen(server("localhost", "exact").handshakeTimeout(ofMillis(300)), probe);
    byte[] hello = clientHello();
    connectInTheClear(listener).send(Arrays.copyOf(hello, Math.min(sent, hello.length)));
    timers.release();
    assertThat(next(handshakeFailures))
        .isInstanceOf(SocketTimeoutException.class)
        .hasMessageContaining("did not finish in 300 ms");
    assertThat(on(loop(), () -> Internals.queuedChunkBytes(loop()))).isZero();
  }

  @Test
  void closeNotifyInTheMiddleOfAHandshakeEndsIt() throws Exception {
    Peer peer = connectInTheClear(listen(server("localhost").versions("TLSv1.2"), probe));
    peer.send(clientHello());
    peer.send(new byte[] {21, 3, 3, 0, 2, 1, 0});
    assertThat(next(handshakeFailures)).isInstanceOf(SSLHandshakeException.class);
    assertSleeps(loop());
  }

  @Test
  void connectEndsAtItsDeadlineOrWhenCancelled() throws Exception {
    Listener silent = loop().listen(ANY_PORT, _ -> input -> input.readBytes());
    assertThatThrownBy(
            () -> get(dial(silent.address(), client().handshakeTimeout(ofMillis(100)), probe)))
        .hasCauseInstanceOf(SocketTimeoutException.class);
    until("the first has gone", () -> silent.connectionCount() == 0);
    CompletableFuture<Connection> attempt =
        dial(silent.address(), client().handshakeTimeout(ofDays(1)), probe);
    until("the second has come", () -> silent.connectionCount() == 1);
    attempt.cancel(false);
    until("the second has gone", () -> silent.connectionCount() == 0);
  }

  @Test
  void idleTimeoutBeginsAfterTheHandshake() throws Exception {
    ListenerOptions options =
        ListenerOptions.builder()
            .connections(ConnectionOptions.builder().idleTimeout(ofMillis(50)).build())
            .build()
            .withTls(server("localhost").build());
    Listener listener = loop().listen(ANY_PORT, options, probe);
    Peer peer = connectInTheClear(listener);
    until("it is accepted", () -> listener.connectionCount() == 1);
    Loops.letPass(loop(), ofMillis(150));
    peer.startTls();
    probe.assertClosed(CloseReason.IDLE_TIMEOUT);
    assertThat(handshakeFailures).isEmpty();
  }

  @Test
  void burstOfHandshakesIsPacedAndStarvesNobody() throws Exception {
    Peer established = connect(listen(ECHO));
    BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();
    Listener listener =
        listen(server("localhost").handshakeTimeout(ofDays(1)).handshakeExecutor(tasks::add), ECHO);
    byte[] hello = clientHello();
    List<Peer> burst = new ArrayList<>();
    for (int i = 0; i < 50; i++) {
      burst.add(connectInTheClear(listener));
      burst.getLast().send(hello);
    }
    until("the first are computing", () -> tasks.size() >= 16);
    assertSleeps(loop());
    assertThat(tasks).hasSize(16);
    established.assertEchoes("not starved");
    for (int i = 0; i < 50; i++) {
      next(tasks).run();
    }
    for (Peer peer : burst) {
      assertThat(peer.in.read()).as("a handshake record").isEqualTo(22);
    }
  }

  @Test
  void stalledHandshakesMakeWayAndDoNotDelayAShutdown() throws Exception {
    LoopGroup group = useGroup(1, options -> options);
    Listener listener = listen(server("localhost").handshakeTimeout(ofDays(1)), ECHO);
    byte[] hello = clientHello();
    for (int i = 0; i < 1024; i++) {
      Peer stalled = connectInTheClear(listener);
      stalled.send(hello);
      assertThat(stalled.in.read()).isEqualTo(22);
    }
    assertThat(handshakeFailures).isEmpty();
    connect(listener).assertEchoes("got in");
    assertThat(handshakeFailures).singleElement().asString().contains("1024 newer");
    get(group.shutdown(ofDays(1)));
  }

  @Test
  void swappingIdentitiesDoesNotDropAContextsTrust() {
    ServerTls tls = ServerTls.builder(Certificates.jdkContext("rsa")).build();
    assertThatThrownBy(() -> tls.setIdentities(Certificates.identity("localhost")))
        .hasMessageContaining("use setContext");
  }

  @Test
  void anExecutorThatLosesItsTasksDoesNotStopOtherHandshakes() throws Exception {
    TimerHold timers = useLoopWithTimersHeld();
    Listener stuck =
        listen(
            server("localhost").handshakeTimeout(ofMillis(300)).handshakeExecutor(_ -> {}), ECHO);
    byte[] hello = clientHello();
    for (int i = 0; i < 20; i++) {
      connectInTheClear(stuck).send(hello);
    }
    timers.release();
    for (int i = 0; i < 20; i++) {
      next(handshakeFailures);
    }
    connect(listen(ECHO)).assertEchoes("served");
  }
}

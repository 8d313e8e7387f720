package io.pollux.scheduler;

import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.until;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.core.ClientTls;
import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.Identity;
import io.pollux.core.Input;
import io.pollux.core.ListenerOptions;
import io.pollux.core.Output;
import io.pollux.core.ServerTls;
import io.pollux.core.Trust;
import io.pollux.testing.LineSocket;
import io.pollux.testing.TimerHold;
import io.pollux.testing.Tool;
import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** When a request is sent again, and what a new connection goes through. */
class RetryTest extends Fixture {
  private static final Protocol<String, String> GETS =
      LINES.idempotentIf(line -> line.startsWith("get")).lastIf("bye"::equals);

  private Mock mock;
  private Target<String, String> target;

  private LineSocket usedConnection(String reply) throws Exception {
    mock = mock();
    target = scheduler().client(GETS).target(mock.address());
    CompletableFuture<String> first = target.request("hello");
    LineSocket server = mock.accept().expect("hello").send(reply);
    get(first);
    return server;
  }

  @Test
  void idempotentRequestThatMeetsAnIdleCloseIsSentAgainOnce() throws Exception {
    LineSocket stale = usedConnection("hi\n");
    CompletableFuture<String> saved = target.request("get 1");
    stale.expect("get 1").close();
    LineSocket second = mock.accept().expect("get 1").send("one\n");
    assertThat(get(saved)).isEqualTo("one");

    CompletableFuture<String> lost = target.request("get 2");
    second.expect("get 2").close();
    mock.accept().expect("get 2").close();
    assertThat(failureOf(lost)).hasMessageContainingAll("REPLY", "peer closed");
  }

  @ParameterizedTest
  @CsvSource({"set 1, ''", "get 1, half a rep"})
  void requestThatMayHaveHadAnEffectOrAnAnswerIsNot(String request, String partial)
      throws Exception {
    LineSocket server = usedConnection("hi\n");
    CompletableFuture<String> lost = target.request(request);
    server.expect(request).send(partial).close();
    assertThat(failureOf(lost))
        .matches(failure -> !failure.isTimeout() && failure.phase() == Phase.REPLY);
    assertThat(target.stats().connections()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"bye\n", "hi\nsurplus", "hi\n"})
  void connectionThatIsMarkedOutOfStepOrClosedIsNotUsedAgain(String reply) throws Exception {
    LineSocket server = usedConnection(reply);
    if (reply.equals("hi\n")) {
      server.close();
    }
    until("it leaves the pool", () -> target.stats().connections() == 0);
    CompletableFuture<String> next = target.request("set 2");
    mock.accept().expect("set 2").send("ok\n");
    assertThat(get(next)).isEqualTo("ok");
  }

  @Test
  void requestThatIsHeldBackBehindALastReplyGoesToANewConnection() throws Exception {
    mock = mock();
    target = scheduler().client(GETS.pipelined()).maxConnections(1).target(mock.address());
    String large = "x".repeat(12 << 20);
    CompletableFuture<String> first = target.request("hello");
    CompletableFuture<String> second = target.request(large);
    CompletableFuture<String> heldBack = target.request("set 3");
    LineSocket server = mock.accept().expect("hello");
    until("the second has begun", () -> server.channel.socket().getInputStream().available() > 0);
    server.send("bye\n");
    get(first);
    assertThat(server.read()).hasSameSizeAs(large);
    server.send("two\n").expectEnd();
    server.close();
    assertThat(get(second)).isEqualTo("two");
    mock.accept().expect("set 3").send("ok\n");
    assertThat(get(heldBack)).isEqualTo("ok");
  }

  @Test
  void connectionWhoseReplyOvertookItsRequestIsNotUsedAgain() throws Exception {
    mock = mock();
    target = scheduler().client(Protocol.of(EndlessRequests::new)).target(mock.address());
    CompletableFuture<String> early = target.request("a");
    LineSocket server = mock.accept().expect("a").send("enough\n");
    assertThat(get(early)).isEqualTo("enough");
    CompletableFuture<String> next = target.request("b");
    server.expectEnd();
    mock.accept().expect("b").send("ok\n");
    assertThat(get(next)).isEqualTo("ok");
  }

  /** Each request is a line, and then a rest that is never all written. */
  private static final class EndlessRequests implements StreamingCodec<String, String> {
    @Override
    public void encode(String line, Output output) {
      output.write(line + "\n");
    }

    @Override
    public CompletionStage<?> writeRest(String line, Connection connection, Runnable restart) {
      return new CompletableFuture<>();
    }

    @Override
    public String decode(Input input) {
      return input.readLine();
    }

    @Override
    public Function<Lease, ConnectionHandler> readRest(String reply) {
      return null;
    }

    @Override
    public String decodeAtEnd(Input unread) throws EOFException {
      throw new EOFException();
    }
  }

  @Test
  void loginComesFirstOnEachConnectionAndItsFailureIsNamed() throws Exception {
    TimerHold timers = holdTimers();
    mock = mock();
    Protocol<String, String> protocol =
        LINES.withLogin(
            server -> {
              String answer = server.request("auth " + server.receive());
              if (!answer.equals("ok")) {
                throw new IOException("login refused: " + answer);
              }
            });
    target = scheduler().client(protocol).loginTimeout(ofSeconds(1)).target(mock.address());
    CompletableFuture<String> refused = target.request("a");
    mock.accept().send("nonce1\nno\n").expect("auth nonce1");
    assertThat(failureOf(refused)).hasMessageContainingAll("HANDSHAKE", "login refused: no");

    CompletableFuture<String> unanswered = target.request("b");
    mock.accept();
    timers.release();
    assertThat(failureOf(unanswered)).hasMessageContainingAll("HANDSHAKE", "loginTimeout (1 s)");

    holdTimers();
    CompletableFuture<String> admitted = target.request("c");
    mock.accept().send("nonce3\n").expect("auth nonce3").send("ok\n").expect("c").send("C\n");
    assertThat(get(admitted)).isEqualTo("C");
  }

  @Test
  void tlsChecksTheNameThatWasLookedUp() throws Exception {
    Tool.run(
        directory,
        "openssl req -x509 -nodes -newkey rsa:2048 -subj /CN=db.test -keyout key -out cert");
    use(builder().resolver(_ -> List.of(ANY_PORT.getAddress())));
    ServerTls tls =
        ServerTls.builder(Identity.fromPem(directory.resolve("cert"), directory.resolve("key")))
            .onHandshakeFailure((_, _) -> {})
            .build();
    Service service =
        scheduler()
            .service(LINES)
            .listener(ListenerOptions.of(tls))
            .serve(ANY_PORT, (_, session) -> session.peer().tlsSession().getProtocol());
    TargetBuilder<String, String> client =
        scheduler().client(LINES).tls(ClientTls.trusting(Trust.fromPem(directory.resolve("cert"))));
    assertThat(get(client.target("db.test", service.port()).request(""))).isEqualTo("TLSv1.3");
    assertThat(failureOf(client.target("other.test", service.port()).request("")))
        .hasMessageContainingAll("HANDSHAKE", "No name matching other.test");
  }

  @Test
  void aLoginReadsWhyTheServerHasClosed() throws Exception {
    Mock mock = mock();
    CountDownLatch closed = new CountDownLatch(1);
    Target<String, String> target =
        scheduler()
            .client(
                LINES.withLogin(
                    server -> {
                      server.send("who");
                      closed.await();
                      String greeting = server.receive();
                      throw new IOException(greeting + ", " + server.receive());
                    }))
            .target(mock.address());
    var call = target.request("never sent");
    mock.accept().expect("who").send("hello\nwrong password\n").close();
    get(scheduler().sleep(Duration.ofMillis(50))); // for the loop to see the end first
    closed.countDown();
    assertThat(failureOf(call)).hasMessageEndingWith("hello, wrong password");

    call = target.request("never sent");
    mock.accept().expect("who").send("hello\n").close();
    assertThat(failureOf(call)).hasMessageContainingAll("HANDSHAKE", "closed the connection");
  }

  @Test
  void requestsThatAreSentAgainKeepTheirOrder() throws Exception {
    Mock mock = mock();
    Target<String, String> target =
        scheduler()
            .client(PIPELINED.idempotentIf(_ -> true))
            .maxConnections(1)
            .maxPerConnection(4)
            .target(mock.address());
    var first = target.request("warm");
    LineSocket lost = mock.accept().expect("warm").send("warm\n");
    get(first);
    List<CompletableFuture<String>> replies =
        IntStream.rangeClosed(1, 5).mapToObj(i -> target.request("SET k " + i)).toList();

    lost.expect("SET k 1", "SET k 2", "SET k 3", "SET k 4").close();

    LineSocket again = mock.accept();
    for (int i = 1; i <= 5; i++) {
      again.expect("SET k " + i).send(i + "\n");
      assertThat(get(replies.get(i - 1))).isEqualTo("" + i);
    }
  }
}

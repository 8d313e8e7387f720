package io.pollux.http;

import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.pollux.scheduler.Scheduler;
import io.pollux.testing.Pace;
import io.pollux.testing.TimerHold;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A client's streamed responses, and its pools. */
class ClientStreamTest extends Fixture {
  private static final String BEGUN = "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\na";

  @Test
  void aBodyComesNoFasterThanItIsReadAndClosingItEndsTheConnection() throws Exception {
    Mock mock = mock();
    var response = client().connections(SMALL_BUFFERS).build().stream(Request.get(mock.url()));
    Wire wire = mock.accept().send("HTTP/1.1 200 OK\r\n\r\n");
    OutputStream out = withSmallBuffers(wire.socket).getOutputStream();
    byte[] piece = new byte[16 * KIB];
    AtomicLong sent = new AtomicLong();
    Future<Void> sending =
        leaks.inBackground(
            () -> {
              while (sent.addAndGet(piece.length) < 256 * MIB) {
                out.write(piece);
              }
            });
    try (InputStream in = get(response).body().stream()) {
      assertThat(in.read()).isZero();
      assertThat(awaitStill(sent)).isLessThan(IN_TRANSIT_BYTES_MAX);
      assertThat(sending).as("the writer, blocked").isNotDone();
    }
    assertThat(failureOf(sending)).isInstanceOf(SocketException.class);
  }

  @Test
  void aBodyThatStandsStillGivesItsConnectionUp() throws Exception {
    TimerHold timers = useSchedulerWithTimersHeld();
    Mock mock = mock();
    var response =
        client().progressTimeout(Duration.ofMillis(500)).build().stream(Request.get(mock.url()));
    Wire wire = mock.accept().send(BEGUN);
    InputStream in = get(response).body().stream();
    assertThat(in.read()).isEqualTo('a');
    timers.release();
    assertThatExceptionOfType(SocketTimeoutException.class)
        .isThrownBy(in::read)
        .withMessageContaining("no more of the body came");
    wire.expectReset();
  }

  @Test
  void aBodyThatIsForgottenGivesItsConnectionUp() throws Exception {
    Mock mock = mock();
    var response =
        client().progressTimeout(Duration.ofMillis(500)).build().stream(Request.get(mock.url()));
    mock.accept().send(BEGUN).expectReset();
    assertThatExceptionOfType(SocketTimeoutException.class)
        .isThrownBy(get(response).body()::bytes)
        .withMessageContaining("nobody began to read");
  }

  @Test
  void anUploadThatKeepsMovingOutlastsTheDeadlineOfAStream() throws Exception {
    TimerHold timers = useSchedulerWithTimersHeld();
    Mock mock = mock();
    Semaphore steps = new Semaphore(0);
    Body slow =
        Body.writtenBy(
            out -> {
              for (int i = 0; i < 30; i++) {
                out.write("a");
                steps.acquire();
              }
            });
    Pace pace = new Pace();
    var response = client().build().stream(Request.post(mock.url(), slow), Duration.ofSeconds(1));
    Wire wire = mock.accept();
    wire.readHead();
    timers.release();
    try {
      for (int i = 0; i < 30; i++) {
        assertThat(wire.readChunk()).isEqualTo("a");
        pace.mark();
        get(scheduler().sleep(Duration.ofMillis(50)));
        steps.release();
      }
      assertThat(wire.readChunk()).isEmpty();
      wire.send("HTTP/1.1 204 No Content\r\n\r\n");
      assertThat(get(response).status()).isEqualTo(204);
    } catch (SocketException | ExecutionException _) {
      assertThat(failureOf(response)).hasMessageContaining("deadline of 1 s");
      pace.assertPausedFor(Duration.ofSeconds(1), 2);
    }
  }

  @Test
  void closingTheClientLetsABodyFinish() throws Exception {
    Mock mock = mock();
    HttpClient client = client().build();
    var response = client.stream(Request.get(mock.url()));
    Wire wire = mock.accept();
    wire.readHead();
    wire.send(BEGUN);
    Body body = get(response).body();
    client.close();
    wire.send("bcdefghi").expectEnd();
    assertThat(body.text()).isEqualTo("abcdefghi");
    assertThatExceptionOfType(RejectedExecutionException.class)
        .isThrownBy(() -> client.send(Request.get(mock.url())));
  }

  @Test
  void poolsAreByOriginAndUnusedOnesAreForgotten() throws Exception {
    HttpServer server =
        serve(request -> Response.text(request.header("Host")).withHeader("Connection", "close"));
    HttpClient client = client().build();
    for (int i = 0; i < 200; i++) {
      String host = "host" + i + ".test:" + server.port();
      assertThat(get(client.send(Request.get("http://" + host))).body().text()).isEqualTo(host);
    }
    assertThat(client.stats()).hasSizeBetween(1, 64);
  }

  @Test
  void backendsShareTheLoadAndOutliveAMember() throws Exception {
    HttpServer a = serve(_ -> Response.text("a"));
    HttpServer b = serve(_ -> Response.text("b"));
    Backends backends = client().backends(List.of(url(a)));
    assertThat(backends.add(url(b) + "/")).isTrue();
    assertThat(backends.add(url(b))).isFalse();
    assertThat(answersOf(backends)).containsOnly("a", "b");
    a.close();
    assertThat(answersOf(backends)).containsOnly("b");
    assertThat(backends.remove(url(b))).isTrue();
    assertThat(failureOf(backends.send(Request.get("/")))).hasMessageContaining("phase CONNECT");
    assertThatIllegalArgumentException().isThrownBy(() -> backends.add(url(b) + "/path"));
    assertThatIllegalArgumentException().isThrownBy(() -> backends.send(Request.get(url(b))));
  }

  @Test
  void backendsRepeatOnlyWhatIsSafeAfterAFailingAnswer() throws Exception {
    HttpServer busy = serve(_ -> Response.of(503).withBody(Body.of("x".repeat(1 << 20))));
    HttpServer sound = serve(_ -> Response.text("sound"));
    Backends backends =
        client()
            .backends(List.of(url(busy), url(sound)))
            .byChoiceOf((_, members) -> members.getFirst())
            .failsIf(response -> response.status() == 503)
            .retry(1);
    assertThat(get(backends.send(Request.post("/", Body.of("once")))).status()).isEqualTo(503);
    assertThat(get(backends.send(Request.get("/"))).body().text()).isEqualTo("sound");
    assertThat(get(backends.stream(Request.get("/"))).body().text()).isEqualTo("sound");
    assertThat(backends.membersSetAside()).containsExactly(url(busy));
  }

  @Test
  void backendsFollowANameAndKeepItAsTheirHost() throws Exception {
    Scheduler naming =
        leaks.closeLater(
            Scheduler.builder()
                .loops(1)
                .resolver(
                    _ ->
                        List.of(
                            InetAddress.ofLiteral("127.0.0.1"), InetAddress.ofLiteral("127.0.0.2")))
                .start());
    int port = serve(request -> Response.text("1 " + request.headers().first("Host"))).port();
    HttpServer.builder(naming)
        .serve(
            new InetSocketAddress("127.0.0.2", port),
            request -> Response.text("2 " + request.headers().first("Host")));
    Backends backends =
        leaks
            .closeLater(
                HttpClient.builder(naming)
                    .backendsAt("http://api.test:" + port, Duration.ofDays(1)))
            .byRoundRobin();
    until(
        "it has both",
        () ->
            backends
                .members()
                .equals(List.of("http://127.0.0.1:" + port, "http://127.0.0.2:" + port)));
    assertThat(answersOf(backends)).containsOnly("1 api.test:" + port, "2 api.test:" + port);
  }

  private static List<String> answersOf(Backends backends) throws Exception {
    List<String> answers = new ArrayList<>();
    for (var response : Stream.generate(() -> backends.send(Request.get("/"))).limit(50).toList()) {
      answers.add(get(response).body().text());
    }
    return answers;
  }
}

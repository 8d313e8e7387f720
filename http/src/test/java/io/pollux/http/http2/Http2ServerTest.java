package io.pollux.http.http2;

import static io.pollux.http.http2.FrameWire.ACK;
import static io.pollux.http.http2.FrameWire.CANCEL;
import static io.pollux.http.http2.FrameWire.DATA;
import static io.pollux.http.http2.FrameWire.HEADERS;
import static io.pollux.http.http2.FrameWire.HEADER_TABLE_SIZE;
import static io.pollux.http.http2.FrameWire.HTTP_1_1_REQUIRED;
import static io.pollux.http.http2.FrameWire.INTERNAL_ERROR;
import static io.pollux.http.http2.FrameWire.NO_ERROR;
import static io.pollux.http.http2.FrameWire.PING;
import static io.pollux.http.http2.FrameWire.PREFACE;
import static io.pollux.http.http2.FrameWire.PROTOCOL_ERROR;
import static io.pollux.http.http2.FrameWire.REFUSED_STREAM;
import static io.pollux.http.http2.FrameWire.RST_STREAM;
import static io.pollux.http.http2.FrameWire.block;
import static io.pollux.http.http2.FrameWire.frame;
import static io.pollux.http.http2.FrameWire.headers;
import static io.pollux.http.http2.FrameWire.numbers;
import static io.pollux.http.http2.FrameWire.requestBlock;
import static io.pollux.http.http2.FrameWire.settings;
import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import io.pollux.core.Payload;
import io.pollux.http.Body;
import io.pollux.http.Headers;
import io.pollux.http.HttpHandler;
import io.pollux.http.HttpServer;
import io.pollux.http.Outcome;
import io.pollux.http.Request;
import io.pollux.http.Response;
import io.pollux.http.StreamResetException;
import io.pollux.http.http2.FrameWire.Frame;
import io.pollux.scheduler.Handlers;
import io.pollux.scheduler.RequestStats;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Requests and responses, frame by frame. */
@ParameterizedClass
@ValueSource(booleans = {false, true})
class Http2ServerTest extends Http2Fixture {
  private static final HttpHandler DESCRIBE =
      request ->
          Response.text(
              request.version()
                  + " "
                  + request.method()
                  + " "
                  + request.target()
                  + "\n"
                  + request.headers());

  private final BlockingQueue<Pending> pending = new LinkedBlockingQueue<>();

  @Parameter boolean onLoop;

  @Override
  protected Handlers handlers() {
    return onLoop ? Handlers.onLoop() : Handlers.virtualThreads();
  }

  @Test
  void aHandlerSeesTheRequestAsHttp1WouldHaveIt() throws Exception {
    FrameWire wire = dial(serve(DESCRIBE));
    wire.get(1, "/caf\u00c3\u00a9?q", "cookie: a=1", "x-one: 1", "cookie: b=2", "te: trailers");
    assertThat(wire.expectResponse(1, 200))
        .isEqualTo(
            "HTTP/2.0 GET /caf%C3%A9?q\nhost: test\nx-one: 1\nte: trailers\ncookie: a=1; b=2\n");
  }

  @Test
  void aPrefaceThatTricklesInIsStillKnown() throws Exception {
    HttpServer server = serve(TARGET);
    FrameWire wire =
        leaks.closeLater(new FrameWire(new Socket(ANY_PORT.getAddress(), server.port())));
    for (char next :
        (PREFACE + settings() + headers(1, true, requestBlock("GET /slow"))).toCharArray()) {
      wire.send(String.valueOf(next));
      get(scheduler().sleep(Duration.ofMillis(1)));
    }
    assertThat(wire.expectResponse(1, 200)).isEqualTo("/slow");
    assertThat(server.stats().connections()).isOne();
  }

  @Test
  void fieldsOfOneConnectionAreLeftOutAndCookiesStayApart() throws Exception {
    Headers fields =
        Headers.of(
            "Connection",
            "X-Hop",
            "X-Hop",
            "1",
            "Keep-Alive",
            "5",
            "Upgrade",
            "a",
            "Transfer-Encoding",
            "chunked",
            "Set-Cookie",
            "a=1",
            "Set-Cookie",
            "b=2",
            "X-Kept",
            " padded ",
            "Date",
            "today");
    FrameWire wire = dial(serve(_ -> Response.text("hi").withHeaders(fields))).get(1, "/");
    assertThat(wire.expect(HEADERS, 1).payload().lines())
        .containsExactly(
            ":status: 200",
            "set-cookie: a=1",
            "set-cookie: b=2",
            "x-kept: padded",
            "date: today",
            "content-length: 2");
  }

  @Test
  void aHeadOfSeveralFramesPassesBothWays() throws Exception {
    String large = "\u00fe".repeat(40_000);
    FrameWire wire =
        dial(serve(request -> Response.of(204).withHeader("X-Large", request.header("X-Large"))));
    assertThat(wire.get(1, "/", "x-large: " + large).expect(HEADERS, 1).payload())
        .contains("x-large: " + large + "\n");
  }

  @Test
  void aHeadAloneEndsItsStreamAndGainsNoLength() throws Exception {
    FrameWire wire =
        dial(
            serve(
                request ->
                    request.method().equals("HEAD")
                        ? Response.text("four")
                        : Response.of(200).withHeader("grpc-status", "12")));
    Frame only = wire.get(1, "/").expect(HEADERS, 1);
    assertThat(only.isLast()).isTrue();
    assertThat(only.payload()).contains("grpc-status: 12").doesNotContain("content-length");
    Frame head = wire.send(headers(3, true, requestBlock("HEAD /"))).expect(HEADERS, 3);
    assertThat(head.isLast()).isTrue();
    assertThat(head.payload()).contains("content-length: 4");
    wire.expectQuiet();
  }

  @Test
  void bothDirectionsMoveAtOnceAndEndInTrailers() throws Exception {
    FrameWire wire = dial(serve(HttpHandler.streaming(ECHO))).post(1, "/");
    wire.expect(HEADERS, 1);
    for (String piece : List.of("ping", "pong")) {
      assertThat(wire.data(1, piece, false).expect(DATA, 1).payload()).isEqualTo(piece);
    }
    Frame trailers =
        wire.send(headers(1, true, block("x-sum: 7", "host: other"))).expect(HEADERS, 1);
    assertThat(trailers.payload()).isEqualTo("x-sum: 7\n");
    assertThat(trailers.isLast()).isTrue();
  }

  @Test
  void interimResponsesComeFirst() throws Exception {
    FrameWire wire =
        dial(
            serve(
                request -> {
                  request.sendInterim(103, Headers.of("Link", "</a>"));
                  return ECHO.handle(request);
                }));
    assertThat(wire.post(1, "/", "expect: 100-continue").expect(HEADERS, 1).payload())
        .isEqualTo(":status: 100\n");
    assertThat(wire.data(1, "body", true).expect(HEADERS, 1).payload())
        .isEqualTo(":status: 103\nlink: </a>\n");
    assertThat(wire.expectResponse(1, 200)).isEqualTo("body");
  }

  @Test
  void anEarlyAnswerIsWholeAndStopsTheUploadWithNoError() throws Exception {
    FrameWire wire = dial(serve(HttpHandler.streaming(_ -> Response.text("no").withStatus(403))));
    assertThat(wire.post(1, "/").expectResponse(1, 403)).isEqualTo("no");
    wire.expectReset(1, NO_ERROR)
        .data(1, "late", false)
        .send(headers(1, true, block("x: 1")))
        .expectQuiet();
  }

  @Test
  void aResetCancelsThatRequestAlone() throws Exception {
    HttpServer server = serve(handingTo(pending));
    FrameWire wire = dial(server).get(1, "/");
    Pending first = next(pending);
    wire.get(3, "/");
    Pending second = next(pending);
    assertThat(second.request().peer()).isSameAs(first.request().peer());
    assertThat(server.stats().openStreams()).isEqualTo(2);

    wire.reset(1, CANCEL);

    get(first.request().cancelled());
    Outcome outcome = get(first.request().ended());
    assertThat(outcome.reason()).isEqualTo(Outcome.Reason.CLIENT_LEFT);
    assertThat(((StreamResetException) outcome.cause()).code()).isEqualTo(CANCEL);
    first.answer("late");
    second.answer("second");
    assertThat(wire.expectResponse(3, 200)).isEqualTo("second");
    RequestStats stats = server.stats();
    assertThat(
            List.of(
                stats.streams(), (long) stats.openStreams(), stats.failures().get("stream-reset")))
        .containsExactly(2L, 0L, 1L);
  }

  @Test
  void theEndOfTheConnectionCancelsEveryRequest() throws Exception {
    FrameWire wire = dial(serve(handingTo(pending))).get(1, "/").get(3, "/");
    List<Pending> both = List.of(next(pending), next(pending));
    wire.socket.shutdownOutput();
    for (Pending each : both) {
      assertThat(get(each.request().ended()).reason()).isEqualTo(Outcome.Reason.CLIENT_LEFT);
    }
  }

  @Test
  void aHandlerOrItsBodyChoosesTheCodeOfAReset() throws Exception {
    FrameWire wire =
        dial(
            serve(
                request ->
                    switch (request.path()) {
                      case "/refuse" -> throw new StreamResetException(REFUSED_STREAM);
                      case "/cancel" ->
                          Response.of(200)
                              .withBody(
                                  Body.fedBy(feed -> feed.fail(new StreamResetException(CANCEL))));
                      case "/late" ->
                          Response.of(200)
                              .withBody(
                                  Body.fedBy(
                                      feed -> feed.fail(new StreamResetException(REFUSED_STREAM))));
                      case "/none" -> throw new StreamResetException(NO_ERROR);
                      default ->
                          Response.of(200)
                              .withBody(Body.fedBy(feed -> feed.fail(new IOException("broken"))));
                    }));
    wire.get(1, "/refuse").expectReset(1, REFUSED_STREAM);
    wire.get(3, "/cancel").expect(HEADERS, 3);
    wire.expectReset(3, CANCEL).get(5, "/none").expectReset(5, INTERNAL_ERROR);
    wire.get(7, "/").expect(HEADERS, 7);
    wire.expectReset(7, INTERNAL_ERROR);
    assertThat(leaks.nextError()).hasMessage("broken");
    wire.get(9, "/late").expect(HEADERS, 9);
    wire.expectReset(9, INTERNAL_ERROR);
  }

  @Test
  void whatTakesAConnectionAsksForHttp1() throws Exception {
    AtomicInteger calls = new AtomicInteger();
    FrameWire wire =
        dial(
            serve(
                _ -> {
                  calls.incrementAndGet();
                  return Response.upgrade("other", _ -> fail("there is no connection to give"));
                }));
    wire.send(headers(1, false, block(":method: CONNECT", ":authority: test:443")))
        .expectReset(1, HTTP_1_1_REQUIRED);
    assertThat(calls).hasValue(0);
    wire.get(3, "/").expectReset(3, HTTP_1_1_REQUIRED).expectQuiet();
  }

  @Test
  void aMalformedRequestReachesNoHandlerAndCostsOnlyItsStream() throws Exception {
    List<String> blocks = new ArrayList<>();
    for (String field :
        List.of(
            "X-Upper: 1",
            "x y: 1",
            "x:y: 1",
            ": 1",
            "x: a\r\nb: c",
            "x: a\nb",
            "x: \0",
            "connection: close",
            "keep-alive: 1",
            "proxy-connection: a",
            "upgrade: h2c",
            "transfer-encoding: chunked",
            "te: gzip",
            "host: other",
            "content-length: 1",
            "content-length: -0",
            "content-length: 0, 0",
            ":path: /b",
            ":protocol: websocket",
            ":status: 200")) {
      blocks.add(requestBlock("GET /", field));
    }
    for (String line :
        List.of(
            "GET /a b",
            "GET /a HTTP/1.1\r\nHost: b",
            "GET http://a/",
            "GET *",
            "GET ",
            "G\tT /",
            " /",
            "CONNECT /")) {
      blocks.add(requestBlock(line));
    }
    blocks.add(requestBlock("GET /", "content-length: 0", "content-length: 0"));
    blocks.add(block(":method: GET", ":scheme: http", ":path: /"));
    blocks.add(block(":method: GET", ":scheme: http", ":path: /", ":authority: user@test"));
    blocks.add(block(":method: GET", ":scheme: a://b/?", ":path: /", ":authority: test"));
    blocks.add(block("x: 1") + requestBlock("GET /"));
    HttpServer server = serve(TARGET);
    FrameWire wire = dial(server);
    int id = -1;
    for (String block : blocks) {
      id += 2;
      assertThat(wire.send(headers(id, true, block)).read())
          .as(block)
          .isEqualTo(new Frame(RST_STREAM, 0, id, numbers(PROTOCOL_ERROR)));
    }
    assertThat(wire.get(id + 2, "/good").expectResponse(id + 2, 200)).isEqualTo("/good");
    assertThat(server.stats().failures()).containsEntry("bad-request", (long) blocks.size());
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 5})
  void aBodyOfAnotherLengthThanItsHeadSaysNeverEndsWell(int declared) throws Exception {
    FrameWire wire =
        dial(serve(HttpHandler.streaming(handingTo(pending))))
            .post(1, "/", "content-length: " + declared);
    Request request = next(pending).request();
    wire.data(1, "ab", false).data(1, "cd", true).expectReset(1, PROTOCOL_ERROR);
    assertThatThrownBy(() -> request.body().bytes())
        .hasMessageContaining("not as long as its head says");
    assertThat(get(request.ended()).reason()).isEqualTo(Outcome.Reason.BAD_REQUEST);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 100, 4096, 65_536})
  void theClientsTableSizeIsKeptTo(int bytes) throws Exception {
    FrameWire wire = dial(serve(TARGET), HEADER_TABLE_SIZE, bytes);
    wire.hpack.configuration().maxHeaderTableSize(Math.min(bytes, 4096));
    for (int id = 1; id <= 5; id += 2) {
      assertThat(wire.get(id, "/").expect(HEADERS, id).payload())
          .contains("content-type: text/plain");
      wire.readBody(id);
    }
  }

  @Test
  void aDrainTakesWhatWasOnItsWayAndThenNamesTheLastStream() throws Exception {
    HttpServer server = serve(handingTo(pending));
    FrameWire wire = dial(server).get(1, "/");
    Pending first = next(pending);

    CompletableFuture<Void> ended = server.shutdown(Duration.ofMinutes(1));

    Frame ping = wire.expectGoAway(Integer.MAX_VALUE, NO_ERROR).expect(PING, 0);
    wire.send(headers(3, true, requestBlock("GET /")) + frame(PING, ACK, 0, ping.payload()));
    wire.expectGoAway(3, NO_ERROR).post(5, "/late").data(5, "late", true).expectQuiet();
    Pending second = next(pending);
    get(first.request().draining());
    get(second.request().draining());
    first.answer("first");
    assertThat(wire.expectResponse(1, 200)).isEqualTo("first");
    second.answer("second");
    assertThat(wire.expectResponse(3, 200)).isEqualTo("second");
    wire.expectEnd();
    wire.close();
    get(ended);
    assertThat(pending).isEmpty();
  }

  @Test
  void aDrainDoesNotWaitLongForAClientThatIgnoresItsPing() throws Exception {
    HttpServer server = serve(TARGET);
    FrameWire wire = dial(server).expectQuiet();
    get(server.shutdown(Duration.ofMinutes(1)));
    wire.expectGoAway(Integer.MAX_VALUE, NO_ERROR).expect(PING, 0);
    wire.expectGoAway(0, NO_ERROR).expectEnd();
  }

  @Test
  void closingAPeerFinishesItsRequestsAndAbortingEndsThemAll() throws Exception {
    HttpServer server = serve(handingTo(pending));
    FrameWire wire = dial(server).get(1, "/");
    Pending only = next(pending);
    assertThat(only.request().peer().pushEncoded(Payload.of("raw"))).isFalse();
    only.request().peer().close();
    wire.expectGoAway(1, NO_ERROR);
    only.answer("done");
    assertThat(wire.expectResponse(1, 200)).isEqualTo("done");
    wire.expectEnd();
    get(only.request().peer().closed());

    dial(server).get(1, "/").get(3, "/");
    List<Pending> both = List.of(next(pending), next(pending));
    both.getFirst().request().peer().abort();
    assertThat(get(both.getLast().request().ended()).reason()).isEqualTo(Outcome.Reason.ABORTED);
  }

  @Test
  void aResponseThatSaysCloseEndsTheConnectionAfterIt() throws Exception {
    FrameWire wire = dial(serve(_ -> Response.text("bye").withHeader("Connection", "close")));
    assertThat(wire.get(1, "/").expectResponse(1, 200)).isEqualTo("bye");
    wire.send(
        frame(
            PING,
            ACK,
            0,
            wire.expectGoAway(Integer.MAX_VALUE, NO_ERROR).expect(PING, 0).payload()));
    wire.expectGoAway(1, NO_ERROR).expectEnd();
  }

  @Test
  void flightRecorderHasStreamsAndTheirResets() throws Exception {
    Path file = directory.resolve("streams.jfr");
    try (Recording recording = new Recording()) {
      recording.enable("io.pollux.Http2Stream").withoutThreshold();
      recording.start();
      FrameWire wire = dial(serve(ECHO)).post(1, "/").data(1, "abc", true);
      wire.expectResponse(1, 200);
      wire.post(3, "/").reset(3, CANCEL).expectQuiet();
      recording.dump(file);
    }
    assertThat(
            RecordingFile.readAllEvents(file).stream()
                .filter(it -> it.getEventType().getName().contains("Http2"))
                .map(
                    it ->
                        it.getInt("id")
                            + " "
                            + (it.hasField("code")
                                ? it.getString("code")
                                : it.getLong("sentBytes") + " " + it.getString("cause"))))
        .containsExactlyInAnyOrder("1 3 null", "3 CANCEL", "3 0 the stream was reset with CANCEL");
  }
}

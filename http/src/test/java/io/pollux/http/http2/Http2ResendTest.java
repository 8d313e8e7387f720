package io.pollux.http.http2;

import static io.pollux.http.http2.FrameWire.DATA;
import static io.pollux.http.http2.FrameWire.GOAWAY;
import static io.pollux.http.http2.FrameWire.HEADERS;
import static io.pollux.http.http2.FrameWire.HTTP_1_1_REQUIRED;
import static io.pollux.http.http2.FrameWire.INITIAL_WINDOW_SIZE;
import static io.pollux.http.http2.FrameWire.NO_ERROR;
import static io.pollux.http.http2.FrameWire.REFUSED_STREAM;
import static io.pollux.http.http2.FrameWire.block;
import static io.pollux.http.http2.FrameWire.frame;
import static io.pollux.http.http2.FrameWire.headers;
import static io.pollux.http.http2.FrameWire.numbers;
import static io.pollux.http.http2.FrameWire.requestBlock;
import static io.pollux.http.http2.FrameWire.settings;
import static io.pollux.http.http2.FrameWire.string;
import static io.pollux.testing.Waits.get;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.http.Backends;
import io.pollux.http.Body;
import io.pollux.http.BodyFeed;
import io.pollux.http.HttpClient;
import io.pollux.http.HttpServer;
import io.pollux.http.Request;
import io.pollux.http.Response;
import io.pollux.http.StreamResetException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Requests that a server of HTTP/2 turns down, and responses that it pads. */
class Http2ResendTest extends Http2Fixture {
  private static String readData(FrameWire wire, int length) throws IOException {
    StringBuilder data = new StringBuilder();
    while (data.length() < length) {
      data.append(wire.skipTo(DATA).payload());
    }
    return data.toString();
  }

  private static Body streamed(String text) {
    return Body.writtenBy(text.length(), out -> out.write(text));
  }

  /** Answers the next connection, which must be of HTTP/1.1, and returns its request. */
  private String answerInHttp1(MockOrigin origin, String end) throws IOException {
    FrameWire wire = leaks.closeLater(new FrameWire(origin.socket().accept()));
    StringBuilder request = new StringBuilder();
    while (!request.toString().endsWith(end)) {
      request.append(wire.read(1));
    }
    wire.send("HTTP/1.1 204 OK\r\n\r\n");
    return request.toString();
  }

  @ParameterizedTest
  @CsvSource({"reset, 0", "reset, 5", "goaway, 5", "reset, 65536"})
  void aStreamedBodyGoesOnWhereItWasRefused(String how, int before) throws Exception {
    MockOrigin origin = mockOrigin();
    CompletableFuture<BodyFeed> feed = new CompletableFuture<>();
    AtomicInteger starts = new AtomicInteger();
    Body body =
        Body.fedBy(
            it -> {
              starts.incrementAndGet();
              feed.complete(it);
            });
    var call = client().build().send(Request.post(origin.url(), body));
    FrameWire wire = origin.accept(INITIAL_WINDOW_SIZE, MIB).widen(0, MIB);
    String start = new String(randomBytes(before), ISO_8859_1);
    get(feed).offer(randomBytes(before));
    wire.expect(HEADERS, 1);
    readData(wire, before);

    int id = how.equals("reset") ? 3 : 1;
    if (how.equals("reset")) {
      wire.send(settings(INITIAL_WINDOW_SIZE, 2)).reset(1, REFUSED_STREAM);
    } else {
      wire.goAway(0, NO_ERROR, "");
      wire = origin.accept(INITIAL_WINDOW_SIZE, 2);
    }
    wire.expect(HEADERS, id);
    get(feed).offer("rest");
    get(feed).finish();

    assertThat(wire.widen(id, MIB).readBody(id)).isEqualTo(start + "rest");
    wire.answer(id, "ok");
    assertThat(get(call).body().text()).isEqualTo("ok");
    assertThat(starts).hasValue(1);
  }

  @ParameterizedTest
  @CsvSource({"reset, 7", "reset, 13", "goaway, 7", "goaway, 13"})
  void oneOfWhichTooMuchHasLeftFailsWithTheCode(String how, int code) throws Exception {
    MockOrigin origin = mockOrigin();
    CompletableFuture<BodyFeed> feed = new CompletableFuture<>();
    var call = client().build().send(Request.post(origin.url(), Body.fedBy(feed::complete)));
    FrameWire wire = origin.accept(INITIAL_WINDOW_SIZE, MIB).widen(0, MIB);
    get(feed).offer(new byte[64 * KIB + 1]);
    readData(wire, 64 * KIB + 1);

    var _ =
        how.equals("reset")
            ? wire.reset(1, code)
            : wire.goAway(0, code == REFUSED_STREAM ? NO_ERROR : code, "");

    assertThat(((StreamResetException) failureOf(call).getCause()).code()).isEqualTo(code);
    failureOf(get(feed).closed());
    if (code == REFUSED_STREAM) {
      wire.skipTo(GOAWAY);
    } // the connection is replaced
  }

  @Test
  void aBodyThatWaitsToBeSentAgainIsGivenUpWithItsCall() throws Exception {
    MockOrigin origin = mockOrigin();
    CompletableFuture<BodyFeed> feed = new CompletableFuture<>();
    var call = client().build().send(Request.post(origin.url(), Body.fedBy(feed::complete)));
    FrameWire wire = origin.accept();
    wire.expect(HEADERS, 1);
    wire.goAway(0, NO_ERROR, "");
    leaks.closeLater(origin.socket().accept());

    call.cancel(false);

    failureOf(get(feed).closed());
  }

  @ParameterizedTest
  @CsvSource({
    "reset, false, false",
    "reset, true, true",
    "goaway, false, true",
    "goaway, true, false",
    "greeting, false, false"
  })
  void aPostThatNeedsHttp1IsAskedAgainInThat(String how, boolean isStreamed, boolean balanced)
      throws Exception {
    MockOrigin origin = mockOrigin();
    Backends backends =
        client().backends(List.of(origin.url())).setAsideAfter(1, Duration.ofDays(1));
    Body body = isStreamed ? streamed("body") : Body.of("body");
    var call =
        balanced
            ? backends.send(Request.post("/", body))
            : client().build().send(Request.post(origin.url(), body));
    if (how.equals("greeting")) {
      leaks
          .closeLater(new FrameWire(origin.socket().accept()))
          .send(settings() + frame(GOAWAY, 0, 0, numbers(0, HTTP_1_1_REQUIRED)));
    } else {
      FrameWire wire = origin.accept();
      readData(wire, 4);
      var _ =
          how.equals("reset")
              ? wire.reset(1, HTTP_1_1_REQUIRED)
              : wire.goAway(0, HTTP_1_1_REQUIRED, "");
    }

    assertThat(answerInHttp1(origin, "\r\n\r\nbody")).startsWith("POST / HTTP/1.1");
    assertThat(get(call).status()).isEqualTo(204);
    assertThat(backends.membersSetAside()).isEmpty();
  }

  @Test
  void ofThoseThatSuchAGoAwayCoversOnlyTheIdempotentAre() throws Exception {
    MockOrigin origin = mockOrigin();
    HttpClient client = client().build();
    var post = client.send(Request.post(origin.url(), Body.empty()));
    FrameWire wire = origin.accept();
    wire.expect(HEADERS, 1);
    var again = client.send(Request.get(origin.url()));
    wire.goAway(wire.expect(HEADERS, 3).id(), HTTP_1_1_REQUIRED, "");

    assertThat(answerInHttp1(origin, "\r\n\r\n")).startsWith("GET / HTTP/1.1");
    assertThat(get(again).status()).isEqualTo(204);
    wire.socket.shutdownOutput();
    assertThat(failureOf(post)).hasMessageContaining("HTTP_1_1_REQUIRED");
  }

  @Test
  void otherRequestsStayWithHttp2UnderTls() throws Exception {
    HttpServer server =
        server()
            .tls(serverTls().build())
            .serve(
                ANY_PORT,
                it -> {
                  if (it.path().equals("/old") && it.version().equals("HTTP/2.0")) {
                    throw new StreamResetException(HTTP_1_1_REQUIRED);
                  }
                  return Response.text(it.version());
                });
    String url = "https://localhost:" + server.port();
    HttpClient client = client().tls(clientTls().build()).build();

    assertThat(get(client.send(Request.get(url + "/old"))).body().text()).isEqualTo("HTTP/1.1");
    assertThat(get(client.send(Request.get(url + "/new"))).body().text()).isEqualTo("HTTP/2.0");
    HttpClient stubborn = client().tls(clientTls().applicationProtocols("h2").build()).build();
    assertThat(failureOf(stubborn.send(Request.get(url + "/old"))))
        .hasMessageContaining("HTTP_1_1_REQUIRED");
  }

  @ParameterizedTest
  @CsvSource({"'a; ', a;", "' a', a", "'\t a  b \t', a  b", "'  ', ''"})
  void blanksAtTheEdgeOfAValueAreDroppedWhereverItComes(String sent, String value)
      throws Exception {
    MockOrigin origin = mockOrigin();
    var call = client().build().send(Request.get(origin.url()));
    FrameWire wire = origin.accept();
    wire.send(
            headers(
                wire.expect(HEADERS, 1).id(),
                false,
                block(":status: 200", "x: " + sent, "content-length: 2 ")))
        .data(1, "ok", false)
        .send(headers(1, true, block("grpc-message: " + sent)));
    assertThat(get(call).headers()).hasToString("x: " + value + "\ncontent-length: 2\n");
    assertThat(get(call).body().trailers()).hasToString("grpc-message: " + value + "\n");

    FrameWire visitor =
        dial(
            serve(
                it ->
                    Response.text(
                        it.header("X")
                            + "|"
                            + it.header("Cookie")
                            + "|"
                            + it.body().trailers().first("Y"))));
    visitor
        .post(1, "/", "x: " + sent, "cookie: a=1 ", "cookie:  b=2", "te: trailers ")
        .send(headers(1, true, block("y: " + sent)));
    assertThat(visitor.expectResponse(1, 200)).isEqualTo(value + "|a=1; b=2|" + value);
  }

  @Test
  void theyStillCountInTheTable() throws Exception {
    FrameWire wire = dial(serve(it -> Response.text("" + it.headers().all("X"))));
    String older = "@" + string("x") + string("old");
    String pushesItOut = "@" + string("x") + string("new" + " ".repeat(4096 - 40));
    wire.send(headers(1, true, requestBlock("GET /") + older + pushesItOut + (char) (0x80 | 62)));
    assertThat(wire.expectResponse(1, 200)).isEqualTo("[old, new, new]");

    wire.send(headers(3, true, requestBlock("GET /") + (char) (0x80 | 63)));
    assertThat(wire.skipTo(GOAWAY).payload()).contains("no entry 63");
  }
}

package io.pollux.http.http2;

import static io.pollux.http.http2.FrameWire.ACK;
import static io.pollux.http.http2.FrameWire.CANCEL;
import static io.pollux.http.http2.FrameWire.DATA;
import static io.pollux.http.http2.FrameWire.END_STREAM;
import static io.pollux.http.http2.FrameWire.ENHANCE_YOUR_CALM;
import static io.pollux.http.http2.FrameWire.HEADERS;
import static io.pollux.http.http2.FrameWire.INTERNAL_ERROR;
import static io.pollux.http.http2.FrameWire.MAX_CONCURRENT_STREAMS;
import static io.pollux.http.http2.FrameWire.NO_ERROR;
import static io.pollux.http.http2.FrameWire.PING;
import static io.pollux.http.http2.FrameWire.REFUSED_STREAM;
import static io.pollux.http.http2.FrameWire.RST_STREAM;
import static io.pollux.http.http2.FrameWire.block;
import static io.pollux.http.http2.FrameWire.frame;
import static io.pollux.http.http2.FrameWire.headers;
import static io.pollux.http.http2.FrameWire.numbers;
import static io.pollux.http.http2.FrameWire.settings;
import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.next;
import static io.pollux.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pollux.http.Backends;
import io.pollux.http.Body;
import io.pollux.http.BodyFeed;
import io.pollux.http.Headers;
import io.pollux.http.HttpClient;
import io.pollux.http.HttpHandler;
import io.pollux.http.HttpServer;
import io.pollux.http.Request;
import io.pollux.http.Response;
import io.pollux.http.StreamResetException;
import java.io.IOException;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The client, against servers that are played by hand, and against Pollux's. */
class Http2ClientTest extends Http2Fixture {
  private final BlockingQueue<Pending> pending = new LinkedBlockingQueue<>();

  private static String text(Future<Response> call) throws Exception {
    return get(call).body().text();
  }

  @Test
  void aRequestHasPseudoHeadersAndNoFieldsOfOneConnection() throws Exception {
    MockOrigin origin = mockOrigin();
    var call =
        client()
            .build()
            .send(
                Request.post(origin.url() + "/a?b", Body.of("hi"))
                    .withHeaders(
                        Headers.of(
                            "Host",
                            "named",
                            "Connection",
                            "TE, X-Hop",
                            "X-Hop",
                            "1",
                            "TE",
                            "gzip, trailers",
                            "X-Kept",
                            "1")));
    FrameWire wire = origin.accept();
    assertThat(wire.expect(HEADERS, 1).payload().lines())
        .containsExactly(
            ":method: POST",
            ":scheme: http",
            ":authority: named",
            ":path: /a?b",
            "x-kept: 1",
            "te: trailers",
            "content-length: 2");
    assertThat(wire.readBody(1)).isEqualTo("hi");
    wire.send(headers(1, false, block(":status: 200", "content-length: 2")))
        .data(1, "ok", false)
        .send(headers(1, true, block("x-sum: 1")));
    assertThat(text(call)).isEqualTo("ok");
    assertThat(get(call).body().trailers().first("x-sum")).isEqualTo("1");
  }

  @ParameterizedTest
  @CsvSource({"128, 1", "20, 3"})
  void aBurstSharesAsFewConnectionsAsTheLimitAllows(int maxStreams, int connections)
      throws Exception {
    HttpServer server = server().maxStreams(maxStreams).serve(ANY_PORT, handingTo(pending));
    HttpClient client = client().build();
    var calls = Stream.generate(() -> client.send(Request.get(h2c(server)))).limit(50).toList();
    until("all have come", () -> pending.size() == 50);
    assertThat(server.stats().connections()).isEqualTo(connections);
    assertThat(client.stats().getFirst().openStreams()).isEqualTo(50);
    pending.forEach(it -> it.answer("ok"));
    for (var call : calls) {
      assertThat(text(call)).isEqualTo("ok");
    }
    assertThat(server.stats().failures()).containsEntry("stream-refused", 0L);
  }

  @Test
  void pastTheLimitACallWaitsUnderItsDeadlineUntilThatIsRaised() throws Exception {
    MockOrigin origin = mockOrigin();
    HttpClient client = client().maxConnections(1).build();
    var _ = client.send(Request.get(origin.url()));
    FrameWire wire = origin.accept(MAX_CONCURRENT_STREAMS, 1);
    wire.expect(HEADERS, 1);
    assertThat(failureOf(client.send(Request.get(origin.url()), BRIEF)))
        .hasMessageContaining("phase QUEUE");
    var call = client.send(Request.get(origin.url()));
    wire.expectQuiet().send(settings(MAX_CONCURRENT_STREAMS, 2)).expect(HEADERS, 3);
    wire.answer(3, "room");
    assertThat(text(call)).isEqualTo("room");
  }

  @Test
  void whatAGoAwayLeavesOutIsSentAgain() throws Exception {
    MockOrigin origin = mockOrigin();
    HttpClient client = client().build();
    var first = client.send(Request.get(origin.url()));
    FrameWire old = origin.accept();
    old.expect(HEADERS, 1);
    var post = client.send(Request.post(origin.url(), Body.of("again")));
    old.skipTo(DATA);

    old.goAway(Integer.MAX_VALUE, NO_ERROR, "").goAway(1, NO_ERROR, "");

    FrameWire fresh = origin.accept();
    fresh.expect(HEADERS, 1);
    fresh.answer(1, fresh.readBody(1));
    assertThat(text(post)).isEqualTo("again");

    old.answer(1, "finished");
    assertThat(text(first)).isEqualTo("finished");
    old.expectGoAway(0, NO_ERROR).expectEnd();
  }

  @Test
  void aRefusedStreamIsSentAgainButNotForEver() throws Exception {
    MockOrigin origin = mockOrigin();
    HttpClient client = client().build();
    var call = client.send(Request.post(origin.url(), Body.empty()));
    FrameWire wire = origin.accept();
    wire.reset(wire.expect(HEADERS, 1).id(), REFUSED_STREAM)
        .answer(wire.expect(HEADERS, 3).id(), "second time");
    assertThat(text(call)).isEqualTo("second time");

    call = client.send(Request.post(origin.url(), Body.empty()));
    wire.reset(wire.expect(HEADERS, 5).id(), REFUSED_STREAM)
        .reset(wire.expect(HEADERS, 7).id(), REFUSED_STREAM);
    for (int i = 0; i < 2; i++) {
      FrameWire other = origin.accept();
      other.expect(HEADERS, 1);
      other.goAway(0, NO_ERROR, "");
    }
    assertThat(failureOf(call)).hasMessageContaining("REFUSED_STREAM");
  }

  @Test
  void anyOtherResetFailsItsCallAloneWithTheCode() throws Exception {
    MockOrigin origin = mockOrigin();
    HttpClient client = client().build();
    var call = client.send(Request.get(origin.url()));
    FrameWire wire = origin.accept();
    wire.reset(wire.expect(HEADERS, 1).id(), ENHANCE_YOUR_CALM);
    assertThat(((StreamResetException) failureOf(call).getCause()).code())
        .isEqualTo(ENHANCE_YOUR_CALM);

    var cut = client.stream(Request.get(origin.url()));
    wire.send(headers(wire.expect(HEADERS, 3).id(), false, block(":status: 200")))
        .data(3, "part", false)
        .reset(3, NO_ERROR);
    assertThatThrownBy(() -> text(cut))
        .hasMessageContaining("cut off")
        .hasCauseInstanceOf(StreamResetException.class);
    wire.expectQuiet();
  }

  @Test
  void givingACallUpResetsOnlyItsStream() throws Exception {
    MockOrigin origin = mockOrigin();
    HttpClient client = client().build();
    var kept = client.send(Request.get(origin.url()));
    FrameWire wire = origin.accept();
    wire.expect(HEADERS, 1);
    var cancelled = client.send(Request.get(origin.url()));
    wire.expect(HEADERS, 3);
    cancelled.cancel(false);
    wire.expectReset(3, CANCEL).answer(3, "late");
    var closed = client.stream(Request.get(origin.url()));
    wire.send(headers(wire.expect(HEADERS, 5).id(), false, block(":status: 200")));
    get(closed).body().close();
    wire.expectReset(5, CANCEL);
    assertThat(failureOf(client.send(Request.get(origin.url()), Duration.ofMillis(500))))
        .hasMessageContaining("phase REPLY");
    wire.expect(HEADERS, 7);
    wire.expectReset(7, CANCEL).answer(1, "kept");
    assertThat(text(kept)).isEqualTo("kept");
  }

  @ParameterizedTest
  @ValueSource(ints = {200, 403})
  void anEarlyAnswerIsKeptAndStopsTheUpload(int status) throws Exception {
    MockOrigin origin = mockOrigin();
    CompletableFuture<BodyFeed> feed = new CompletableFuture<>();
    var call = client().build().stream(Request.post(origin.url(), Body.fedBy(feed::complete)));
    FrameWire wire = origin.accept();
    wire.send(
        headers(wire.expect(HEADERS, 1).id(), false, block(":status: " + status))
            + frame(DATA, END_STREAM, 1, "early")
            + frame(RST_STREAM, 0, 1, numbers(NO_ERROR)));
    failureOf(get(feed).closed());
    assertThat(text(call)).isEqualTo("early");
  }

  @Test
  void anUploadGoesOnAfterAYes() throws Exception {
    MockOrigin origin = mockOrigin();
    CompletableFuture<BodyFeed> feed = new CompletableFuture<>();
    HttpClient client = client().build();
    var call = client.send(Request.post(origin.url(), Body.fedBy(feed::complete)));
    FrameWire wire = origin.accept();
    wire.answer(wire.expect(HEADERS, 1).id(), "yes");
    assertThat(text(call)).isEqualTo("yes");
    get(feed).offer("the rest");
    get(feed).finish();
    assertThat(wire.readBody(1)).isEqualTo("the rest");
    until("its place is free", () -> client.stats().getFirst().inFlight() == 0);
  }

  @Test
  void aMalformedResponseFailsItsCallAlone() throws Exception {
    List<IntFunction<String>> answers = new ArrayList<>();
    for (String block :
        List.of(
            block("x: 1"),
            block(":status: 20"),
            block(":status: 2x0"),
            block(":status: 101"),
            block(":status: 100"),
            block(":status: 200", ":path: /"),
            block(":status: 200", "x: a\r\nb: c"),
            block(":status: 200", "transfer-encoding: chunked"),
            block(":status: 200", "content-length: 1"),
            block(":status: 200", "x: " + "x".repeat(KIB)))) {
      answers.add(id -> headers(id, true, block));
    }
    answers.add(id -> frame(DATA, 0, id, "first"));
    answers.add(id -> headers(id, false, block(":status: 204")) + frame(DATA, END_STREAM, id, "x"));
    answers.add(
        id -> headers(id, false, block(":status: 200")) + headers(id, false, block("x: 1")));
    answers.add(
        id -> headers(id, false, block(":status: 200")) + frame(DATA, END_STREAM, id, "too long"));
    MockOrigin origin = mockOrigin();
    HttpClient client = client().maxHeadBytes(KIB).maxBodyBytes(4).build();
    FrameWire wire = null;
    for (IntFunction<String> answer : answers) {
      var call = client.send(Request.get(origin.url()));
      wire = wire == null ? origin.accept() : wire;
      int id = wire.skipTo(HEADERS).id();
      wire.send(answer.apply(id)).expect(RST_STREAM, id);
      assertThat(failureOf(call))
          .as(answer.apply(id))
          .hasCauseExactlyInstanceOf(ProtocolException.class);
    }
  }

  @Test
  void aPingFindsADeadConnectionAndTheCallGoesOnOverAnother() throws Exception {
    MockOrigin origin = mockOrigin();
    HttpClient client = client().pingTimeout(Duration.ofMillis(300)).build();
    var call = client.send(Request.get(origin.url()));
    FrameWire dead = origin.accept();
    dead.answer(dead.skipTo(HEADERS).id(), "alive");
    get(call);
    var again = client.send(Request.get(origin.url()));
    var once = client.send(Request.post(origin.url(), Body.empty()));

    dead.skipTo(PING);

    assertThat(failureOf(once)).hasMessageContaining("pingTimeout");
    FrameWire fresh = origin.accept();
    fresh.answer(fresh.skipTo(HEADERS).id(), "again");
    assertThat(text(again)).isEqualTo("again");
  }

  @Test
  void aQuietStreamIsPingedTwiceAndThenSeldom() throws Exception {
    MockOrigin origin = mockOrigin();
    HttpClient client = client().pingTimeout(Duration.ofMillis(300)).build();
    var call = client.send(Request.get(origin.url()));
    FrameWire wire = origin.accept();
    wire.skipTo(HEADERS);
    for (int i = 0; i < 2; i++) {
      wire.send(frame(PING, ACK, 0, wire.expect(PING, 0).payload()));
    }
    var _ = client.send(Request.get(origin.url()));
    wire.expect(HEADERS, 3);
    get(scheduler().sleep(Duration.ofSeconds(1)));
    wire.expectQuiet().answer(1, "at last");
    assertThat(text(call)).isEqualTo("at last");
  }

  @Test
  void aServersComplaintIsInTheFailure() throws Exception {
    MockOrigin origin = mockOrigin();
    var call = client().build().send(Request.post(origin.url(), Body.empty()));
    FrameWire wire = origin.accept();
    wire.goAway(wire.expect(HEADERS, 1).id(), ENHANCE_YOUR_CALM, "too many\npings")
        .socket
        .shutdownOutput();
    assertThat(failureOf(call)).hasMessageContaining("ENHANCE_YOUR_CALM: too many%0Apings");
  }

  @Test
  void anOriginThatSpeaksOnlyHttp1SaysSo() throws Exception {
    HttpServer server = server().http2(false).serve(ANY_PORT, TARGET);
    assertThat(failureOf(client().build().send(Request.get(h2c(server)))))
        .hasMessageContainingAll("phase HANDSHAKE", "may not speak HTTP/2");
  }

  @Test
  void aServerThatAsksForAnswersAndReadsNoneIsLeft() throws Exception {
    MockOrigin origin = mockOrigin();
    var call = client().connections(SMALL_BUFFERS).build().stream(Request.get(origin.url()));
    FrameWire wire = origin.accept();
    wire.send(headers(wire.expect(HEADERS, 1).id(), false, block(":status: 200")));
    String pings = (frame(DATA, 0, 1, "x") + frame(PING, 0, 0, "01234567")).repeat(100);
    leaks.inBackgroundAllowing(
        IOException.class,
        () -> {
          while (true) {
            wire.send(pings);
          }
        });
    assertThatThrownBy(() -> text(call)).hasMessageContaining("reads none");
  }

  @Test
  void aDrainUnderLoadLosesNoRequest() throws Exception {
    AtomicInteger handled = new AtomicInteger();
    HttpHandler counting = _ -> Response.text("" + handled.incrementAndGet());
    List<HttpServer> servers = List.of(serve(counting), serve(counting));
    Backends backends = client().backends(servers.stream().map(Http2Fixture::h2c).toList());
    Semaphore room = new Semaphore(64);
    List<CompletableFuture<Response>> calls = new ArrayList<>();
    for (int i = 0; i < 4000; i++) {
      room.acquire();
      calls.add(
          backends.send(Request.post("/", Body.of("once"))).whenComplete((_, _) -> room.release()));
      if (i == 1000) {
        var _ = servers.getFirst().shutdown(Duration.ofMinutes(1));
      }
    }
    get(CompletableFuture.allOf(calls.toArray(CompletableFuture[]::new)));
    get(servers.getFirst().termination());
    assertThat(handled).hasValue(4000);
  }

  @Test
  void aServerThatAllowsNoStreamsGetsOneConnectionUntilItDoes() throws Exception {
    MockOrigin origin = mockOrigin();
    HttpClient client = client().build();
    var call = client.send(Request.get(origin.url()));
    FrameWire wire = origin.accept(MAX_CONCURRENT_STREAMS, 0).expectQuiet();
    assertThat(client.stats().getFirst().connections()).isOne();
    wire.send(settings(MAX_CONCURRENT_STREAMS, 1)).answer(wire.expect(HEADERS, 1).id(), "room");
    assertThat(text(call)).isEqualTo("room");
  }

  @Test
  void aRetiredConnectionWithALongStreamLeavesItsPlace() throws Exception {
    MockOrigin origin = mockOrigin();
    HttpClient client = client().maxConnections(1).build();
    var lasting = client.send(Request.get(origin.url()));
    FrameWire old = origin.accept();
    old.goAway(old.expect(HEADERS, 1).id(), NO_ERROR, "").expectQuiet();
    var call = client.send(Request.get(origin.url()));
    FrameWire fresh = origin.accept();
    fresh.answer(fresh.expect(HEADERS, 1).id(), "new");
    old.answer(1, "old").expectGoAway(0, NO_ERROR).expectEnd();
    assertThat(List.of(text(call), text(lasting))).containsExactly("new", "old");
  }

  @ParameterizedTest
  @CsvSource({"cancel, false", "goaway, false", "close, false", "error, true"})
  void onlyAServersOwnFaultsSetItAside(String how, boolean setAside) throws Exception {
    MockOrigin origin = mockOrigin();
    Backends backends = client().backends(List.of(origin.url()));
    var calls =
        Stream.generate(() -> backends.send(Request.post("/", Body.fedBy(_ -> {}))))
            .limit(4)
            .toList();
    FrameWire wire = origin.accept();
    for (int id = 1; id <= 7; id += 2) {
      wire.expect(HEADERS, id);
    }
    switch (how) {
      case "goaway" -> {
        wire.goAway(1, NO_ERROR, "").reset(1, CANCEL);
        FrameWire fresh = origin.accept();
        for (int i = 0; i < 3; i++) {
          fresh.reset(fresh.skipTo(HEADERS).id(), CANCEL);
        }
      }
      case "close" -> wire.close();
      default -> {
        for (int id = 1; id <= 7; id += 2) {
          wire.reset(id, how.equals("cancel") ? CANCEL : INTERNAL_ERROR);
        }
      }
    }
    calls.forEach(call -> failureOf(call));
    assertThat(backends.membersSetAside()).hasSize(setAside ? 1 : 0);
  }

  @Test
  void membersOfEitherVersionShareTheLoadAlike() throws Exception {
    List<HttpServer> servers = List.of(serve(handingTo(pending)), serve(handingTo(pending)));
    Backends backends = client().backends(List.of(url(servers.getFirst()), h2c(servers.getLast())));
    for (int i = 0; i < 40; i++) {
      var _ = backends.send(Request.get("/"));
      next(pending);
    }
    assertThat(servers.getFirst().stats().inFlight()).isBetween(19, 21);
  }
}

package io.pollux.http.http2;

import static io.pollux.http.http2.FrameWire.ACK;
import static io.pollux.http.http2.FrameWire.CANCEL;
import static io.pollux.http.http2.FrameWire.DATA;
import static io.pollux.http.http2.FrameWire.END_STREAM;
import static io.pollux.http.http2.FrameWire.ENHANCE_YOUR_CALM;
import static io.pollux.http.http2.FrameWire.FLOW_CONTROL_ERROR;
import static io.pollux.http.http2.FrameWire.FRAME_BYTES;
import static io.pollux.http.http2.FrameWire.HEADERS;
import static io.pollux.http.http2.FrameWire.INITIAL_WINDOW_SIZE;
import static io.pollux.http.http2.FrameWire.PING;
import static io.pollux.http.http2.FrameWire.PREFACE;
import static io.pollux.http.http2.FrameWire.RST_STREAM;
import static io.pollux.http.http2.FrameWire.SETTINGS;
import static io.pollux.http.http2.FrameWire.WINDOW_UPDATE;
import static io.pollux.http.http2.FrameWire.frame;
import static io.pollux.http.http2.FrameWire.headers;
import static io.pollux.http.http2.FrameWire.numbers;
import static io.pollux.http.http2.FrameWire.requestBlock;
import static io.pollux.http.http2.FrameWire.settings;
import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.next;
import static io.pollux.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.ConnectionOptions;
import io.pollux.core.EventLoop;
import io.pollux.core.Listener;
import io.pollux.core.ListenerOptions;
import io.pollux.http.Body;
import io.pollux.http.BodyFeed;
import io.pollux.http.HttpClient;
import io.pollux.http.HttpHandler;
import io.pollux.http.HttpServer;
import io.pollux.http.Outcome;
import io.pollux.http.Request;
import io.pollux.http.Response;
import io.pollux.http.Router;
import io.pollux.http.http2.FrameWire.Frame;
import io.pollux.scheduler.Scheduler;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Windows, turns and memory. */
class Http2FlowTest extends Http2Fixture {
  private static final HttpHandler SIZED =
      request ->
          Response.of(200)
              .withBody(Body.of(new byte[Integer.parseInt(request.path().substring(1))]));

  private final BlockingQueue<Pending> pending = new LinkedBlockingQueue<>();

  @ParameterizedTest
  @ValueSource(ints = {1000, 70_000})
  void aNewInitialWindowMovesOpenStreamsByTheDifference(int length) throws Exception {
    FrameWire wire =
        dial(serve(SIZED), INITIAL_WINDOW_SIZE, 100).widen(0, MIB).get(1, "/" + length);
    wire.expect(HEADERS, 1);
    assertThat(wire.expect(DATA, 1).payload()).hasSize(100);
    wire.send(settings(INITIAL_WINDOW_SIZE, 0)).widen(1, 100).expectQuiet().expectQuiet();
    assertThat(wire.widen(1, 1).expect(DATA, 1).payload()).hasSize(1);
    assertThat(wire.send(settings(INITIAL_WINDOW_SIZE, Integer.MAX_VALUE)).readBody(1))
        .hasSize(length - 101);
  }

  @Test
  void aBodyEndsThoughItsWindowIsUsedUp() throws Exception {
    CompletableFuture<BodyFeed> feed = new CompletableFuture<>();
    FrameWire wire =
        dial(
                serve(_ -> Response.of(200).withBody(Body.fedBy(feed::complete))),
                INITIAL_WINDOW_SIZE,
                4)
            .get(1, "/");
    get(feed).offer("four");
    wire.skipTo(DATA);
    wire.expectQuiet();
    get(feed).finish();
    assertThat(wire.readBody(1)).isEmpty();
  }

  @Test
  void aStreamWithNoCreditHoldsUpItsProducerAndNoNeighbour() throws Exception {
    AtomicLong written = new AtomicLong();
    FrameWire wire =
        dial(
            serve(
                request ->
                    request.path().equals("/")
                        ? Response.of(200).withBody(endless(written))
                        : TARGET.handle(request)),
            INITIAL_WINDOW_SIZE,
            10);
    wire.get(1, "/").skipTo(DATA);
    assertThat(awaitStill(written)).isLessThanOrEqualTo(WINDOW_BYTES + FRAME_BYTES);
    assertThat(wire.get(3, "/other").expectResponse(3, 200)).isEqualTo("/other");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aResponseThatIsGivenNoCreditIsResetInTheEnd(boolean ofConnection) throws Exception {
    FrameWire wire =
        dial(
                server().progressTimeout(BRIEF).serve(ANY_PORT, handingTo(pending)),
                INITIAL_WINDOW_SIZE,
                ofConnection ? MIB : 0)
            .get(1, "/");
    Pending only = next(pending);
    only.answer("x".repeat(100_000));
    assertThat(wire.skipTo(RST_STREAM).number(0)).isEqualTo(CANCEL);
    assertThat(get(only.request().ended()).reason()).isEqualTo(Outcome.Reason.CLIENT_TIMEOUT);
    wire.expectQuiet();
  }

  @Test
  void streamsTakeTurns() throws Exception {
    FrameWire wire = dial(serve(SIZED), INITIAL_WINDOW_SIZE, 0);
    for (int id = 1; id <= 5; id += 2) {
      wire.get(id, "/" + 4 * MIB).expect(HEADERS, id);
    }
    wire.send(
        frame(WINDOW_UPDATE, 0, 0, numbers(100 * MIB)) + settings(INITIAL_WINDOW_SIZE, 100 * MIB));
    int[] received = new int[6];
    for (Frame frame = wire.read(); !frame.isLast(); frame = wire.read()) {
      received[frame.id()] += frame.payload().length();
    }
    assertThat(List.of(received[1], received[3], received[5]))
        .allMatch(bytes -> bytes > 4 * MIB - 256 * KIB);
  }

  @Test
  void aBodyGetsCreditOnlyAsItIsRead() throws Exception {
    FrameWire wire = dial(serve(HttpHandler.streaming(handingTo(pending)))).post(1, "/");
    InputStream body = next(pending).request().body().stream();
    fillWindow(wire, 1).expectQuiet();
    assertThat(wire.granted).doesNotContainKey(1);

    body.skipNBytes(WINDOW_BYTES);

    assertThat(wire.skipTo(WINDOW_UPDATE).id()).isOne();
    fillWindow(wire.post(3, "/"), 3).data(3, "x", false).expectReset(3, FLOW_CONTROL_ERROR);
  }

  private static FrameWire fillWindow(FrameWire wire, int id) throws IOException {
    return wire.send(frame(DATA, 0, id, FULL_FRAME).repeat(WINDOW_BYTES / FRAME_BYTES));
  }

  @Test
  void droppedBytesAndPaddingEarnCreditToo() throws Exception {
    FrameWire wire =
        dial(
            serve(
                HttpHandler.streaming(
                    request ->
                        request.path().equals("/echo")
                            ? ECHO.handle(request)
                            : Response.of(200).withBody(Body.fedBy(_ -> {})))));
    int id = 1;
    for (; id < 2000; id += 2) {
      wire.post(id, "/").expect(HEADERS, id);
      fillWindow(wire, id).reset(id, CANCEL);
    }
    wire.post(id, "/echo").expect(HEADERS, id);
    assertThat(wire.granted.get(0))
        .as("the connection's credit")
        .isGreaterThan(1000 * WINDOW_BYTES);
    for (int i = 0; i < 1000; i++) {
      wire.send(frame(DATA, 8, id, "\377x" + "\0".repeat(255))).expect(DATA, id);
    }
  }

  @Test
  void stalledDownloadsDoNotHoldUpAnotherOfTheSameClient() throws Exception {
    AtomicLong written = new AtomicLong();
    HttpServer server =
        serve(
            request ->
                request.path().equals("/")
                    ? Response.of(200).withBody(endless(written))
                    : SIZED.handle(request));
    HttpClient client = client().build();
    for (int i = 0; i < 100; i++) {
      leaks.closeLater(get(client.stream(Request.get(h2c(server)))).body());
    }
    assertThat(awaitStill(written)).isLessThanOrEqualTo(100L * (2 * WINDOW_BYTES + FRAME_BYTES));
    assertThat(get(client.send(Request.get(h2c(server) + "/" + 8 * MIB))).body().length())
        .isEqualTo(8 * MIB);
    assertThat(server.stats().connections()).isOne();
  }

  @Test
  void aWindowGrowsOnALongLinkUpToItsLimit() throws Exception {
    FrameWire wire =
        dial(
            serve(
                HttpHandler.streaming(
                    request ->
                        Response.text(
                            ""
                                + request.body().stream()
                                    .transferTo(OutputStream.nullOutputStream())))));
    wire.skipTo(SETTINGS);
    get(scheduler().sleep(Duration.ofSeconds(1))); // the round trip that the server measures
    wire.send(frame(SETTINGS, ACK, 0, "")).post(1, "/");
    int sent = 0;
    int largest = 0;
    for (int round = 0; round < 12; round++) {
      while (WINDOW_BYTES + wire.granted.getOrDefault(1, 0) - sent < FRAME_BYTES) {
        wire.readAny();
      }
      int credit = WINDOW_BYTES + wire.expectQuiet().granted.getOrDefault(1, 0) - sent;
      largest = Math.max(largest, credit);
      for (; credit >= FRAME_BYTES; credit -= FRAME_BYTES, sent += FRAME_BYTES) {
        wire.data(1, FULL_FRAME, false);
      }
    }
    assertThat(largest).isBetween(2 * MIB, 16 * MIB + WINDOW_BYTES);
    assertThat(wire.data(1, "", true).expectResponse(1, 200)).isEqualTo("" + sent);
  }

  @Test
  void aLinkWith100MillisecondsOfDelayIsFilledInBothDirections() throws Exception {
    HttpServer server =
        serve(
            HttpHandler.streaming(
                request -> {
                  long length = request.body().stream().transferTo(OutputStream.nullOutputStream());
                  return Response.of(200).withBody(Body.of(new byte[(int) length]));
                }));
    AtomicLong mostUp = new AtomicLong();
    AtomicLong mostDown = new AtomicLong();
    EventLoop loop = scheduler().loops().getFirst();
    Listener relay =
        leaks.closeLater(
            loop.listen(
                ANY_PORT,
                near -> {
                  near.pause();
                  var _ =
                      loop.connect(
                          server.address(),
                          far -> {
                            near.setHandler(delaying(far, mostUp));
                            near.resume();
                            return delaying(near, mostDown);
                          });
                  return _ -> {};
                }));
    Body body =
        get(client().build().stream(
                Request.post("h2c://127.0.0.1:" + relay.port(), Body.of(new byte[16 * MIB]))))
            .body();
    assertThat(body.stream().transferTo(OutputStream.nullOutputStream())).isEqualTo(16 * MIB);
    assertThat(List.of(mostUp.get(), mostDown.get()))
        .as("the most bytes on their way")
        .allMatch(bytes -> bytes > MIB);
  }

  private static ConnectionHandler delaying(Connection to, AtomicLong mostBytes) {
    Queue<byte[]> onTheirWay = new ArrayDeque<>();
    return input -> {
      onTheirWay.add(input.readBytes());
      mostBytes.accumulateAndGet(onTheirWay.stream().mapToLong(it -> it.length).sum(), Math::max);
      to.loop().schedule(Duration.ofMillis(50), () -> to.write(onTheirWay.remove()));
    };
  }

  private void assertReported() throws InterruptedException {
    assertThat(leaks.nextError())
        .hasMessageContaining("a stream of")
        .hasMessageContaining("bufferBudgetBytes");
  }

  @Test
  void shortOfMemoryAConnectionGivesUpItsStalledStreamsAndKeepsTheRest() throws Exception {
    start(1, options -> options.bufferBudgetBytes(8 * MIB));
    HttpServer server =
        serve(
            request ->
                request.path().equals("/wait")
                    ? handingTo(pending).handle(request)
                    : SIZED.handle(request));
    FrameWire wire = dial(server, INITIAL_WINDOW_SIZE, 10).get(1, "/wait");
    int resets = 0;
    for (int id = 3; id < 19; id += 2) {
      wire.get(id, "/" + 2 * MIB);
    }
    while (resets < 3) {
      Frame reset = wire.skipTo(RST_STREAM);
      assertThat(reset.id()).isNotEqualTo(1);
      assertThat(reset.number(0)).isEqualTo(ENHANCE_YOUR_CALM);
      resets++;
    }
    next(pending).answer("spared");
    until(
        "the neighbour is answered",
        () -> wire.read().equals(new Frame(DATA, END_STREAM, 1, "spared")));
    assertThat(server.stats().failures().get("evicted")).isGreaterThanOrEqualTo(3);
    assertReported();
  }

  @Test
  void theBudgetTakesAStreamFromAStalledConnectionAndLeavesItOpen() throws Exception {
    start(1, options -> options.bufferBudgetBytes(8 * MIB));
    HttpServer server = serve(SIZED);
    List<FrameWire> wires = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      wires.add(dial(server, INITIAL_WINDOW_SIZE, 0).get(1, "/" + 2 * MIB));
      wires.getLast().skipTo(HEADERS);
    }
    assertReported();
    for (FrameWire wire : wires) {
      assertThat(wire.send(frame(PING, 0, 0, "01234567")).skipTo(PING).flags()).isEqualTo(ACK);
    }
  }

  @Test
  void repliesThatOverrunTheBudgetStillGetTheirCreditAndTheRestGet503() throws Exception {
    start(1, options -> options.bufferBudgetBytes(2 * MIB));
    HttpServer server = serve(new Router().get("/small", TARGET).get("/large", handingTo(pending)));
    HttpClient client =
        HttpClient.builder(leaks.closeLater(Scheduler.builder().loops(1).start())).build();
    var calls =
        Stream.generate(() -> client.send(Request.get(h2c(server) + "/large"))).limit(12).toList();
    until("all are being handled", () -> pending.size() == calls.size());

    whileLoopsAreHeld(
        () -> {
          pending.forEach(it -> it.answer("x".repeat(500_000)));
          return null;
        });

    List<Integer> lengths = new ArrayList<>();
    for (var call : calls) {
      lengths.add(get(call).status() == 503 ? 0 : get(call).body().bytes().length);
    }
    assertThat(lengths).containsOnly(0, 500_000).filteredOn(it -> it > 0).hasSizeGreaterThan(5);
    assertThat(get(client.send(Request.get(h2c(server) + "/small"))).status()).isEqualTo(200);
    assertThat(leaks.nextError()).hasMessageContaining("bufferBudgetBytes");
    leaks.errors.clear();
  }

  @Test
  void largeUploadsOnOneConnectionTakeTurnsWhenMemoryIsShort() throws Exception {
    Scheduler ofClient = leaks.closeLater(Scheduler.builder().loops(1).start());
    start(1, options -> options.bufferBudgetBytes(8 * MIB));
    AtomicLong most = new AtomicLong();
    HttpServer server =
        serve(
            request -> {
              most.accumulateAndGet(
                  scheduler().loops().getFirst().stats().bufferedBytes(), Math::max);
              return Response.text("" + request.body().length());
            });
    HttpClient client = HttpClient.builder(ofClient).build();
    Request upload = Request.post(h2c(server), Body.of(new byte[4 * MIB]));
    for (var call : Stream.generate(() -> client.send(upload)).limit(16).toList()) {
      assertThat(get(call).body().text()).isEqualTo("" + 4 * MIB);
    }
    assertThat(most.get()).isLessThan(16 * MIB);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void manySmallRequestsWaitUnreadWhileTheBudgetIsFull(boolean whole) throws Exception {
    start(1, options -> options.bufferBudgetBytes(MIB));
    HttpServer server = server().maxUnfinished(1).serve(ANY_PORT, handingTo(pending));
    for (int i = 0; i < 10; i++) {
      StringBuilder frames = new StringBuilder();
      for (int id = 1; id < 200; id += 2) {
        frames.append(
            headers(
                id,
                false,
                requestBlock(
                    "POST /", "content-length: 4000", "x: " + "x".repeat(whole ? 1 : 1800))));
        frames.append(whole ? frame(DATA, END_STREAM, id, "x".repeat(4000)) : "");
      }
      FrameWire wire = dial(server);
      leaks.inBackgroundAllowing(IOException.class, () -> wire.send(frames.toString()));
    }
    until("the budget is full", () -> server.stats().openStreams() > 100);
    get(scheduler().sleep(Duration.ofMillis(500)));
    assertThat(server.stats().openStreams()).isLessThan(600);
    assertThat(server.stats().failures().get("evicted")).isZero();
  }

  @Test
  void bodiesThatWereHeldBackStillHaveToEndInTime() throws Exception {
    start(1, options -> options.bufferBudgetBytes(2 * MIB));
    FrameWire wire = dial(server().receiveTimeout(Duration.ofMillis(500)).serve(ANY_PORT, ECHO));
    for (int id = 1; id < 16; id += 2) {
      fillWindow(wire.post(id, "/", "content-length: " + WINDOW_BYTES), id);
    }
    for (int i = 0; i < 8; i++) {
      assertThat(wire.skipTo(HEADERS).payload()).startsWith(":status: 408");
    }
  }

  @Test
  void aDrainWaitsForASlowReaderThatGivesCreditAsItGoes() throws Exception {
    ConnectionOptions options =
        ConnectionOptions.builder()
            .closeTimeout(Duration.ofMillis(800))
            .sendBufferBytes(2 * MIB)
            .build();
    HttpServer server =
        server()
            .listener(ListenerOptions.builder().connections(options).build())
            .serve(
                ANY_PORT,
                request -> {
                  request.peer().close();
                  return SIZED.handle(request);
                });
    Socket socket = new Socket();
    socket.setReceiveBufferSize(64 * KIB);
    socket.connect(server.address());
    FrameWire wire =
        leaks
            .closeLater(new FrameWire(socket))
            .send(PREFACE + settings(INITIAL_WINDOW_SIZE, 8 * MIB))
            .widen(0, 8 * MIB)
            .get(1, "/" + 2 * MIB);
    while (!wire.skipTo(DATA).isLast()) {
      wire.widen(0, FRAME_BYTES);
      get(scheduler().sleep(Duration.ofMillis(15)));
    }
  }
}

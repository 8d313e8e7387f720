package io.pollux.http;

import static io.pollux.testing.Waits.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.pollux.scheduler.Handlers;
import io.pollux.scheduler.Scheduler;
import io.pollux.testing.TimerHold;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server's streamed bodies. */
class StreamingTest extends Fixture {
  private final CompletableFuture<Throwable> outcome = new CompletableFuture<>();

  private Response count(Request request) throws IOException {
    try {
      return Response.text(
          Long.toString(request.body().stream().transferTo(OutputStream.nullOutputStream())));
    } catch (IOException e) {
      outcome.complete(e);
      throw e;
    }
  }

  private Body endless(AtomicLong written) {
    return Body.writtenBy(
        out -> {
          try {
            while (true) {
              out.write(new byte[10_000]);
              written.addAndGet(10_000);
            }
          } catch (IOException e) {
            outcome.complete(e);
          }
        });
  }

  @Test
  void anUploadHasNoLimitAndWaitsForItsReader() throws Exception {
    CountDownLatch mayRead = new CountDownLatch(1);
    Wire wire =
        openWithSmallBuffers(
                HttpHandler.streaming(
                    request -> {
                      mayRead.await();
                      return count(request);
                    }))
            .send(head("PUT /", "Content-Length: " + 100 * MIB));
    byte[] piece = new byte[16 * KIB];
    AtomicLong sent = new AtomicLong();
    Future<Void> sending =
        leaks.inBackground(
            () -> {
              while (sent.getAndAdd(piece.length) < 100 * MIB) {
                wire.socket.getOutputStream().write(piece);
              }
            });
    assertThat(awaitStill(sent)).isLessThan(IN_TRANSIT_BYTES_MAX);
    assertThat(sending).as("the writer, blocked").isNotDone();
    mayRead.countDown();
    wire.expect(200, "104857600");
    get(sending);
    wire.send(head("GET /")).expect(200, "0");
  }

  @Test
  void aProducerWaitsForASlowClientAndHearsOfItsEnd() throws Exception {
    AtomicLong written = new AtomicLong();
    Wire wire =
        openWithSmallBuffers(_ -> Response.of(200).withBody(endless(written))).send(head("GET /"));
    assertThat(awaitStill(written)).isLessThan(IN_TRANSIT_BYTES_MAX);
    wire.close();
    assertThat(get(outcome)).isInstanceOf(IOException.class);
  }

  @Test
  void eventsLeaveAsTheyAreOffered() throws Exception {
    CompletableFuture<BodyFeed> writer = new CompletableFuture<>();
    Wire wire = open(_ -> Response.of(200).withBody(Body.fedBy(writer::complete)));
    assertThat(wire.send(head("GET /")).readHead().fields())
        .containsEntry("Transfer-Encoding", "chunked");
    for (String event : List.of("one", "two")) {
      assertThat(get(writer).offer(event)).isTrue();
      assertThat(wire.readChunk()).isEqualTo(event);
    }
    get(writer).finish(Headers.of("Count", "2"));
    assertThat(wire.read(15)).isEqualTo("0\r\nCount: 2\r\n\r\n");
  }

  @Test
  void aBodyThatFailsResetsTheConnection() throws Exception {
    open(_ ->
            Response.of(200)
                .withBody(
                    Body.writtenBy(
                        out -> {
                          out.write("half");
                          throw new IOException("disk gone");
                        })))
        .send("GET / HTTP/1.0\r\n\r\n")
        .expectReset();
    assertThat(leaks.nextError()).hasMessage("disk gone");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Content-Length: 100", "Transfer-Encoding: chunked"})
  void aCutOffUploadIsAnErrorForItsReader(String framing) throws Exception {
    Wire wire =
        open(HttpHandler.streaming(this::count)).send(head("PUT /", framing) + "1\r\na\r\n");
    wire.socket.shutdownOutput();
    wire.expectLast(400);
    assertThat(get(outcome)).isInstanceOf(EOFException.class).hasMessageContaining("cut off");
  }

  @Test
  void anUploadThatIsMalformedStalledOrTooLongToReadWholeIsRefused() throws Exception {
    TimerHold timers = useSchedulerWithTimersHeld();
    HttpServer server =
        server()
            .progressTimeout(Duration.ofMillis(200))
            .maxBodyBytes(4)
            .serve(
                ANY_PORT, HttpHandler.streaming(request -> Response.text(request.body().text())));
    connect(server).send(head("PUT /", "Transfer-Encoding: chunked") + "z\r\n").expectLast(400);

    connect(server)
        .send(head("PUT /", "Transfer-Encoding: chunked") + "5\r\nabcde\r\n")
        .expectLast(413);
    timers.release();
    connect(server).send(head("PUT /", "Content-Length: 2") + "a").expectLast(408);
  }

  @Test
  void whatIsLeftOfAnUnreadUploadIsNeverTakenForARequest() throws Exception {
    Wire wire =
        open(HttpHandler.streaming(_ -> Response.of(401)))
            .send(head("PUT /", "Content-Length: 1000") + head("GET /smuggled"));
    wire.expectLast(401);
  }

  @Test
  void aLoopReadsPieceByPieceAndIsRefusedAWait() throws Exception {
    Scheduler onLoop =
        leaks.closeLater(Scheduler.builder().loops(1).handlers(Handlers.onLoop()).start());
    AtomicLong seen = new AtomicLong();
    HttpServer server =
        HttpServer.builder(onLoop)
            .serve(
                ANY_PORT,
                HttpHandler.streaming(
                    request -> {
                      if (request.path().equals("/wait")) {
                        return Response.text(catchThrowable(request.body()::bytes).getMessage());
                      }
                      return Reply.later(
                          request
                              .body()
                              .forEach(
                                  piece ->
                                      CompletableFuture.completedFuture(
                                          seen.addAndGet(piece.length)))
                              .thenApply(_ -> Response.text(seen.toString())));
                    }));
    Wire wire =
        connect(server)
            .send(head("PUT /", "Content-Length: " + MIB) + "a".repeat(MIB))
            .expect(200, "1048576");
    assertThat(wire.ask(head("PUT /wait", "Content-Length: 1")).body())
        .contains("would hang the loop");
  }

  @Test
  void anUploadThatMovesWhileEveryTurnIsSlowHasNotStalled() throws Exception {
    Scheduler onLoop =
        leaks.closeLater(Scheduler.builder().loops(1).handlers(Handlers.onLoop()).start());
    CompletableFuture<Wire> client = new CompletableFuture<>();
    AtomicInteger unsent = new AtomicInteger(4);
    Runnable sendAndHoldUp =
        () -> {
          if (unsent.getAndDecrement() > 0) {
            assertThatNoException()
                .isThrownBy(
                    () -> {
                      client.join().send("a");
                      Thread.sleep(100); // the slow callback
                    });
          }
        };
    HttpHandler handler =
        request -> {
          onLoop.loops().getFirst().onCheck(sendAndHoldUp);
          return Reply.later(
              request
                  .body()
                  .forEach(CompletableFuture::completedFuture)
                  .thenApply(_ -> Response.text("whole")));
        };
    client.complete(
        connect(
            HttpServer.builder(onLoop)
                .progressTimeout(Duration.ofMillis(50))
                .serve(ANY_PORT, HttpHandler.streaming(handler))));
    get(client).send(head("PUT /", "Content-Length: 4")).expect(200, "whole");
  }

  @Test
  void aDrainLetsAStreamFinish() throws Exception {
    HttpServer server = serve(HttpHandler.streaming(ECHO));
    Wire wire = connect(server).send(head("PUT /", "Content-Length: 2") + "a");
    assertThat(wire.readHead().status()).isEqualTo(200);
    CompletableFuture<Void> ended = server.shutdown(Duration.ofMinutes(1));
    assertThat(wire.send("b").read(3)).isEqualTo("ab");
    get(ended);
  }

  @Test
  void aDrainAnswersTheRequestThatFollowsAStreamWhichPromisedMore() throws Exception {
    HttpServer server = serve(HttpHandler.streaming(ECHO));
    Wire wire = connect(server).send(head("PUT /", "Content-Length: 2") + "a");
    assertThat(wire.readHead().fields()).doesNotContainKey("Connection");
    CompletableFuture<Void> ended = server.shutdown(Duration.ofMinutes(1));
    assertThat(wire.send("b" + head("GET /")).read(2)).isEqualTo("ab");
    wire.expectLast(200);
    get(ended);
  }
}

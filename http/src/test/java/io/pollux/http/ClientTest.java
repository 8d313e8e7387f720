package io.pollux.http;

import static io.pollux.testing.Waits.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.pollux.scheduler.RequestException;
import io.pollux.testing.TimerHold;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The client against a server that the test plays by hand, and against Pollux's. */
@ParameterizedClass
@ValueSource(booleans = {false, true})
class ClientTest extends Fixture {
  private static final String OK = "HTTP/1.1 200 OK\r\n";
  private static final String HI = OK + "Content-Length: 2\r\n\r\nhi";

  @Parameter boolean streamed;
  private Mock mock;
  private HttpClient client;

  @BeforeEach
  void start() throws IOException {
    mock = mock();
    client = client().maxConnections(1).build();
  }

  private CompletableFuture<Response> call(Request request) {
    return streamed ? client.stream(request) : client.send(request);
  }

  private CompletableFuture<Response> call(String method) {
    return call(Request.of(method, mock.url()));
  }

  private static Wire answer(Wire wire, String response) throws IOException {
    wire.readMessage();
    return wire.send(response);
  }

  private static String text(Future<Response> response) throws Exception {
    return get(response).body().text();
  }

  @Test
  void writesAHostAndFramesTheBodyItself() throws Exception {
    var first = call(Request.get(mock.url() + "/é?a=b#c").withHeader("Content-Length", "7"));
    Wire wire = mock.accept();
    assertThat(wire.readMessage())
        .isEqualTo(
            new Wire.Message(
                "GET /%C3%A9?a=b HTTP/1.1", Map.of("Host", mock.url().substring(7)), ""));
    wire.send(HI);
    assertThat(text(first)).isEqualTo("hi");
    var _ = call(Request.of("POST", mock.url()).withHeader("Host", "other"));
    assertThat(wire.readMessage().fields())
        .isEqualTo(Map.of("Host", "other", "Content-Length", "0"));
    wire.send(HI);
    var _ =
        call(
            Request.post(
                mock.url(),
                Body.writtenBy(
                    out -> {
                      out.write("up");
                      out.setTrailers(Headers.of("Sum", "2"));
                    })));
    Wire.Message chunked = wire.readMessage();
    assertThat(chunked.body()).isEqualTo("up");
    assertThat(chunked.fields()).containsEntry("Sum", "2");
  }

  @Test
  void interimAndBodilessResponsesLeaveTheConnectionInStep() throws Exception {
    var head = call("HEAD");
    Wire wire =
        answer(
            mock.accept(), "HTTP/1.1 103 Early Hints\r\n\r\n" + OK + "Content-Length: 5\r\n\r\n");
    assertThat(text(head)).isEmpty();
    assertThat(get(head).header("Content-Length")).isEqualTo("5");
    var empty = call("GET");
    answer(wire, "HTTP/1.1 204 No Content\r\nTransfer-Encoding: chunked\r\n\r\n");
    assertThat(get(empty).status()).isEqualTo(204);
    var chunked = call("GET");
    answer(wire, OK + "Transfer-Encoding: chunked\r\n\r\n2\r\nho\r\n0\r\nSum: 2\r\n\r\n");
    assertThat(text(chunked)).isEqualTo("ho");
    assertThat(get(chunked).body().trailers().first("Sum")).isEqualTo("2");
    var last = call("GET");
    answer(wire, HI);
    assertThat(text(last)).isEqualTo("hi");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Content-Length: 100\r\n\r\nforty",
        "Transfer-Encoding: chunked\r\n\r\n1\r\na\r\n",
        "Content-Le"
      })
  void aCutOffResponseIsAnError(String rest) throws Exception {
    var response = call("GET");
    answer(mock.accept(), OK + rest).close();
    assertThatThrownBy(() -> text(response)).hasMessageMatching(".*(cut off|before the head).*");
  }

  @Test
  void onlyAResponseWithNoFramingEndsWithItsConnection() throws Exception {
    var response = call("GET");
    answer(mock.accept(), OK + "\r\nall of it").close();
    assertThat(text(response)).isEqualTo("all of it");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        OK + "Connection: close\r\nContent-Length: 2\r\n\r\nhi",
        "HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nhi",
        HI + HI,
        OK + "Transfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n" + HI,
        OK + "Connection: close\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n"
      })
  void aConnectionThatIsMarkedOrOutOfStepIsNotUsedAgain(String response) throws Exception {
    var first = call("GET");
    answer(mock.accept(), response);
    assertThat(text(first)).isEqualTo("hi");
    var second = call("POST");
    answer(mock.accept(), OK + "Content-Length: 3\r\n\r\nown");
    assertThat(text(second)).isEqualTo("own");
  }

  @ParameterizedTest
  @CsvSource({"GET,false,true", "PUT,false,true", "POST,false,false", "PUT,true,false"})
  void aRequestThatMeetsAnIdleCloseIsRepeatedOnlyIfThatIsSafe(
      String method, boolean once, boolean repeated) throws Exception {
    var first = call("GET");
    Wire wire = answer(mock.accept(), HI);
    text(first);
    var second =
        call(
            Request.of(method, mock.url())
                .withBody(once ? Body.writtenBy(out -> out.write("a")) : Body.of("a")));
    answer(wire, "").close();
    if (repeated) {
      answer(mock.accept(), HI);
      assertThat(text(second)).isEqualTo("hi");
    } else {
      assertThat(failureOf(second))
          .isInstanceOf(RequestException.class)
          .hasMessageContaining("phase REPLY");
    }
  }

  @Test
  void aDeadlineOrACancelFreesTheConnection() throws Exception {
    TimerHold timers = useSchedulerWithTimersHeld();
    client = client().maxConnections(1).build();
    Duration brief = Duration.ofMillis(300);
    var late =
        streamed
            ? client.stream(Request.get(mock.url()), brief)
            : client.send(Request.get(mock.url()), brief);
    Wire stalled = answer(mock.accept(), streamed ? OK : OK + "Content-Length: 2\r\n\r\nh");
    timers.release();
    stalled.expectReset();
    assertThat(failureOf(late)).hasMessageContaining("deadline of 300 ms");
    var unwanted = call("GET");
    Wire wire = answer(mock.accept(), "");
    unwanted.cancel(false);
    wire.expectReset();
    var wanted = call("GET");
    answer(mock.accept(), HI);
    assertThat(text(wanted)).isEqualTo("hi");
  }

  @Test
  void anEarlyResponseEndsTheUploadAndItsConnection() throws Exception {
    CompletableFuture<Throwable> stopped = new CompletableFuture<>();
    var refused =
        call(
            Request.post(
                mock.url(),
                Body.writtenBy(
                    _ -> stopped.complete(catchThrowable(new CountDownLatch(1)::await)))));
    Wire wire = mock.accept();
    wire.readHead();
    wire.send("HTTP/1.1 413 No\r\nContent-Length: 0\r\n\r\n").expectEnd();
    assertThat(get(refused).status()).isEqualTo(413);
    assertThat(get(stopped)).isInstanceOf(InterruptedException.class);
  }

  @Test
  void anUploadThatFailsNeverLooksComplete() throws Exception {
    var response =
        call(
            Request.post(
                mock.url(),
                Body.writtenBy(
                    _ -> {
                      throw new IOException("disk gone");
                    })));
    mock.accept().expectReset();
    assertThat(failureOf(response))
        .hasMessageContaining("phase SEND")
        .hasRootCauseMessage("disk gone");
  }

  @Test
  void aBodyThatCannotBeSentIsClosed() throws Exception {
    mock.socket().close();
    CompletableFuture<Boolean> closed = new CompletableFuture<>();
    var response =
        call(
            Request.post(
                mock.url(),
                Body.of(
                    new ByteArrayInputStream(new byte[1]) {
                      @Override
                      public void close() {
                        closed.complete(true);
                      }
                    })));
    assertThat(failureOf(response)).hasMessageContaining("phase CONNECT");
    assertThat(get(closed)).isTrue();
  }

  @Test
  void whatIsOverALimitIsAnErrorThatNamesIt() throws Exception {
    client = client().maxBodyBytes(4).maxHeadBytes(64).build();
    var large = call("GET");
    answer(mock.accept(), OK + "Content-Length: 5\r\n\r\n");
    assertThatThrownBy(() -> text(large)).hasMessageContaining("maxBodyBytes (4)");
    var wordy = call("GET");
    answer(mock.accept(), OK + "X: " + "a".repeat(64));
    assertThat(failureOf(wordy)).hasMessageContaining("maxHeadBytes (64)");
  }

  @Test
  void largeBodiesPassBothWaysAtOnceOnOneConnection() throws Exception {
    HttpServer server = serve(HttpHandler.streaming(ECHO));
    byte[] content = randomBytes(12 * MIB);
    Path file = Files.write(directory.resolve("leak-checked"), content);
    for (Body body :
        List.of(Body.of(content), Body.ofFile(file), Body.of(new ByteArrayInputStream(content)))) {
      assertThat(get(call(Request.post(url(server), body))).body().bytes()).isEqualTo(content);
    }
    assertThat(scheduler().loops())
        .allSatisfy(loop -> assertThat(loop.stats().closes().values()).containsOnly(0L));
  }
}

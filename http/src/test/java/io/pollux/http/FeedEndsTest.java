package io.pollux.http;

import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.next;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A feed that fails at once, has a length, or is never wanted. */
class FeedEndsTest extends Fixture {
  @ParameterizedTest
  @CsvSource({"0, 1.1", "1, 1.1", "2, 1.1", "2, 1.0"})
  void oneThatFailsInItsFirstTurnShowsItsHeadAndThenACut(int offers, String version)
      throws Exception {
    HttpServer server =
        serve(
            _ ->
                Response.of(200)
                    .withBody(
                        Body.fedBy(
                            feed -> {
                              for (int i = 0; i < offers; i++) {
                                feed.offer("piece");
                              }
                              feed.fail(new IOException("no more"));
                            })));
    try (Socket socket = new Socket(ANY_PORT.getAddress(), server.port())) {
      socket
          .getOutputStream()
          .write(("GET / HTTP/" + version + "\r\nHost: a\r\n\r\n").getBytes(US_ASCII));
      assertThat(socket.getInputStream().readNBytes(12)).asString().isEqualTo("HTTP/1.1 200");
      assertThatThrownBy(socket.getInputStream()::readAllBytes).hasMessageContaining("reset");
    }
    assertThat(leaks.nextError()).hasMessage("no more");
  }

  @ParameterizedTest
  @CsvSource({"5, true", "4, false", "6, false"})
  void oneWithALengthHasToKeepIt(int length, boolean whole) throws Exception {
    HttpServer server =
        serve(
            _ ->
                Response.of(200)
                    .withBody(
                        Body.fedBy(
                            length,
                            feed -> {
                              feed.offer("piece");
                              feed.finish();
                            })));
    var call = HttpClient.builder(scheduler()).build().send(Request.get(url(server)));
    if (whole) {
      assertThat(get(call).header("Content-Length")).isEqualTo("5");
      assertThat(get(call).body().text()).isEqualTo("piece");
    } else {
      assertThat(failureOf(call)).isInstanceOf(IOException.class);
      assertThat(leaks.nextError()).hasMessageContaining("a body of " + length + " bytes");
    }
  }

  @ParameterizedTest
  @CsvSource({"GET, 200, started", "HEAD, 200, discarded", "GET, 304, discarded"})
  void aFeederHearsOnceWhetherItIsWanted(String method, int status, String expected)
      throws Exception {
    BlockingQueue<String> heard = new LinkedBlockingQueue<>();
    Body.Feeder feeder =
        new Body.Feeder() {
          @Override
          public void start(BodyFeed feed) {
            heard.add("started");
            feed.finish();
          }

          @Override
          public void discard() {
            heard.add("discarded");
          }
        };
    HttpServer server = serve(_ -> Response.of(status).withBody(Body.fedBy(feeder)));

    get(HttpClient.builder(scheduler()).build().send(Request.of(method, url(server))));

    assertThat(next(heard)).isEqualTo(expected);
    server.close();
    assertThat(heard).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void oneIsWritableWhileItsReaderKeepsUpAndItHasNotEnded(boolean fails) throws Exception {
    CompletableFuture<BodyFeed> started = new CompletableFuture<>();
    InputStream in = Body.fedBy(started::complete).stream();
    BodyFeed feed = get(started);
    assertThat(feed.isWritable()).isTrue();
    feed.offer(new byte[1 << 20]);
    assertThat(feed.isWritable()).isFalse();
    in.skipNBytes(1 << 20);
    assertThat(feed.isWritable()).isTrue();
    if (fails) {
      in.close();
    } else {
      feed.finish();
    }
    assertThat(feed.isWritable()).isFalse();
  }
}

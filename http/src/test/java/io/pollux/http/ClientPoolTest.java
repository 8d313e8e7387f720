package io.pollux.http;

import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which connections a client keeps, and which count against its limit. */
class ClientPoolTest extends Fixture {
  private static final String OK = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n";

  @ParameterizedTest
  @ValueSource(strings = {"timeout=1, max=100", "timeout=0", "timeout=600, max=0"})
  void aConnectionIsGivenUpBeforeItsHintRunsOut(String hint) throws Exception {
    Mock origin = mock();
    HttpClient client = client().build();
    var first = client.send(Request.get(origin.url()));
    Wire old = origin.accept();
    old.readHead();
    old.send(OK + "Keep-Alive: " + hint + "\r\n\r\n");
    get(first);

    old.expectEnd();
    var post = client.send(Request.post(origin.url(), Body.of("once")));
    Wire fresh = origin.accept();
    assertThat(fresh.readMessage().body()).isEqualTo("once");
    fresh.send(OK + "\r\n");
    assertThat(get(post).status()).isEqualTo(200);
  }

  @Test
  void theHintsClockStandsWhileARequestIsOut() throws Exception {
    Mock origin = mock();
    HttpClient client = client().maxConnections(1).build();
    var calls = Stream.generate(() -> client.send(Request.get(origin.url()))).limit(3).toList();
    Wire wire = origin.accept();
    wire.readHead();
    wire.send(OK + "Keep-Alive: timeout=2\r\n\r\n").readHead();
    get(scheduler().sleep(Duration.ofMillis(1100)));

    wire.send(OK + "\r\n").readHead();
    wire.send(OK + "\r\n");
    assertThat(get(calls.getLast()).status()).isEqualTo(200);
  }

  @ParameterizedTest
  @ValueSource(longs = {Body.UNKNOWN_LENGTH, 2})
  void lastingResponsesLeaveTheDefaultPoolToNewRequests(long length) throws Exception {
    CountDownLatch end = new CountDownLatch(1);
    String url = url(serve(_ -> lasting(length, end)));
    HttpClient client = client().build();

    var calls = Stream.generate(() -> client.stream(Request.get(url))).limit(210).toList();
    get(CompletableFuture.allOf(calls.toArray(CompletableFuture[]::new)));
    end.countDown();

    for (var call : calls) {
      assertThat(get(call).body().text()).isEqualTo("ab");
    }
    until("the limit holds again", () -> client.stats().getFirst().connections() <= 200);
  }

  @Test
  void aLimitThatWasChosenHasNoExceptions() throws Exception {
    CountDownLatch end = new CountDownLatch(1);
    Request request = Request.get(url(serve(_ -> lasting(2, end))));
    HttpClient client = client().maxConnections(1).build();
    Response first = get(client.stream(request));

    assertThat(failureOf(client.stream(request, Duration.ofMillis(300))))
        .hasMessageContaining("phase QUEUE");
    end.countDown();
    assertThat(first.body().text()).isEqualTo("ab");
  }

  private static Response lasting(long length, CountDownLatch end) {
    return Response.of(200)
        .withBody(
            Body.writtenBy(
                length,
                out -> {
                  out.write("a");
                  end.await();
                  out.write("b");
                }));
  }
}

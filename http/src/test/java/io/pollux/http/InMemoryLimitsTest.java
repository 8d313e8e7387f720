package io.pollux.http;

import static io.pollux.testing.Waits.get;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A server in memory refuses what one on a socket does. */
class InMemoryLimitsTest extends Fixture {
  private HttpServer.Builder limited() {
    return server().maxLineBytes(30).maxHeadBytes(100);
  }

  @ParameterizedTest
  @CsvSource({
    "16, X, 1, 200",
    "17, X, 1, 414",
    "0, X, 65, 200",
    "0, X, 66, 431",
    "0, Expect, 1, 417"
  })
  void aHeadIsJudgedAlike(int pathBytes, String name, int valueBytes, int status) throws Exception {
    String path = "/" + "p".repeat(pathBytes);
    String value = "v".repeat(valueBytes);
    Wire.Message real =
        connect(limited().serve(ANY_PORT, TARGET)).ask(head("GET " + path, name + ": " + value));

    Request request = Request.get(path).withHeaders(Headers.of("Host", "test", name, value));
    Response response = get(limited().inMemory(TARGET).send(request));

    assertThat(response.status()).isEqualTo(real.status()).isEqualTo(status);
    assertThat(response.body().text()).isEqualTo(real.body());
  }

  @Test
  void longTrailersAreRefused() throws Exception {
    Body body = Body.fedBy(feed -> feed.finish(Headers.of("X", "v".repeat(100))));

    assertThat(get(limited().inMemory(TARGET).send(Request.post("/", body))).status())
        .isEqualTo(431);
  }

  @Test
  void aBodyThatIsLateGets408ByItsServerOrItsRoute() throws Exception {
    Duration soon = Duration.ofMillis(20);
    for (InMemoryServer server :
        List.of(
            server().receiveTimeout(soon).inMemory(TARGET),
            server().inMemory(TARGET.limitedBy(RouteLimits.builder().receiveTimeout(soon).build())),
            server()
                .progressTimeout(soon)
                .inMemory(HttpHandler.streaming(it -> Response.text(it.body().text()))))) {
      assertThat(get(server.send(Request.post("/", Body.fedBy(_ -> {})))).status()).isEqualTo(408);
    }
  }

  @Test
  void theHandlersTimeIsNotTheRequests() throws Exception {
    InMemoryServer server =
        server()
            .receiveTimeout(Duration.ofMillis(300))
            .inMemory(
                _ ->
                    Reply.later(
                        scheduler()
                            .sleep(Duration.ofMillis(350))
                            .thenApply(_ -> Response.of(204))));

    assertThat(get(server.send(Request.post("/", Body.of("a")))).status()).isEqualTo(204);
  }
}

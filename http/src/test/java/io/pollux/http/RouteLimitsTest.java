package io.pollux.http;

import static io.pollux.testing.Waits.get;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A handler's limits hold wherever it stands. */
class RouteLimitsTest extends Fixture {
  private static final RouteLimits SMALL = RouteLimits.builder().maxBodyBytes(100).build();

  private static final HttpHandler COUNT =
      request ->
          Response.text("" + request.body().stream().transferTo(OutputStream.nullOutputStream()));

  private static final HttpHandler.Filter STRIP =
      (request, next) -> next.handle(request.withTarget(request.target().substring(3)));

  enum Place {
    ROUTE,
    LAMBDA,
    STREAMING_LAMBDA,
    REWRITING_FILTER,
    REWRITING_SUBTREE;

    @SuppressWarnings("UnnecessaryMethodReference") // it hides the handler's limits
    HttpHandler around(HttpHandler handler) {
      return switch (this) {
        case ROUTE -> new Router().mount("/v1", new Router().any("/upload", handler));
        case LAMBDA -> new Router().any("/v1/upload", handler::handle);
        case STREAMING_LAMBDA -> HttpHandler.streaming(handler::handle);
        case REWRITING_FILTER -> new Router().any("/upload", handler).filteredBy(STRIP);
        case REWRITING_SUBTREE -> new Router().filter("/v1", STRIP).any("/upload", handler);
      };
    }
  }

  @ParameterizedTest
  @EnumSource(Place.class)
  void aBodyOverTheLimitIsRefused(Place place) throws Exception {
    for (HttpHandler handler : List.of(COUNT, HttpHandler.streaming(COUNT))) {
      HttpServer server = serve(place.around(handler.limitedBy(SMALL)));
      for (int bytes : List.of(100, 101, 100_000)) {
        assertStatus(url(server) + "/v1/upload", bytes, bytes > 100 ? 413 : 200);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Place.class)
  void aDeadlineHoldsAlsoForAPipelinedRequest(Place place) throws Exception {
    HttpHandler silent = _ -> Reply.later(new CompletableFuture<>());
    HttpHandler late =
        place.around(silent.limitedBy(RouteLimits.builder().handlerTimeout(ofMillis(50)).build()));
    Wire wire = open(new Router().get("/first", TARGET).mount("/", late));

    wire.send(head("GET /first") + head("GET /v1/upload") + head("GET /first"));

    wire.expect(200, "/first");
    assertThat(wire.readMessage().body()).contains("503", "handlerTimeout (50 ms)");
    wire.expect(200, "/first");
  }

  @Test
  void aProgressTimeoutHoldsBehindALambda() throws Exception {
    RouteLimits limits = RouteLimits.builder().progressTimeout(ofMillis(50)).build();

    open(Place.STREAMING_LAMBDA.around(COUNT.limitedBy(limits)))
        .send(head("POST /", "Content-Length: 2") + "a")
        .expectLast(408);
  }

  @Test
  void anInnerLimitReplacesAnOuterOne() throws Exception {
    RouteLimits large = RouteLimits.builder().maxBodyBytes(1000).build();
    Wire wire = open(new Router().post("/", COUNT.limitedBy(large)).limitedBy(SMALL));

    wire.send(head("POST /", "Content-Length: 1000") + "a".repeat(1000)).expect(200, "1000");
  }

  @Test
  void aRewrittenRequestThatExpectsContinueHasAWholeBody() throws Exception {
    HttpHandler twice = request -> Response.text(request.body().text() + request.body().text());
    Wire wire = open(Place.REWRITING_FILTER.around(twice));

    wire.send(head("POST /v1/upload", "Content-Length: 2", "Expect: 100-continue"));

    assertThat(wire.readHead().status()).isEqualTo(100);
    wire.send("ab").expect(200, "abab");
  }

  @Test
  void aHandlerThatPassesRequestsOnCanPassItsLimitsToo() throws Exception {
    HttpHandler inner =
        COUNT.limitedBy(RouteLimits.builder().streamBody().maxBodyBytes(MIB).build());
    HttpHandler outer =
        new HttpHandler() {
          @Override
          public Reply handle(Request request) throws Exception {
            return inner.handle(request);
          }

          @Override
          public RouteLimits limitsFor(Request head) {
            return inner.limitsFor(head);
          }
        };
    Wire wire = connect(server().maxBodyBytes(10).serve(ANY_PORT, outer));

    wire.send(head("POST /", "Content-Length: " + MIB) + "a".repeat(MIB)).expect(200, "" + MIB);
  }

  @ParameterizedTest
  @EnumSource(names = {"REWRITING_FILTER", "REWRITING_SUBTREE"})
  void aRewrittenRequestLosesTheLimitsOfTheRouteThatItLeft(Place place) throws Exception {
    HttpHandler twice =
        request -> Response.text("" + (request.body().text() + request.body().text()).length());
    RouteLimits large = RouteLimits.builder().maxBodyBytes(MIB).build();
    for (HttpHandler rest : List.of(HttpHandler.streaming(COUNT), COUNT.limitedBy(large))) {
      Router router =
          new Router()
              .post("/plain", COUNT)
              .post("/twice", twice)
              .post("/streaming", HttpHandler.streaming(COUNT))
              .mount("/", rest);
      HttpHandler site =
          place == Place.REWRITING_FILTER ? router.filteredBy(STRIP) : router.filter("/v1", STRIP);
      String url = url(server().maxBodyBytes(1000).serve(ANY_PORT, site)) + "/v1";

      assertStatus(url + "/plain", 1000, 200);
      assertStatus(url + "/twice", 1000, 200);
      assertStatus(url + "/plain", 1001, 413);
      assertStatus(url + "/twice", 50_000, 413);
      assertStatus(url + "/streaming", 50_000, 200);
    }
  }

  @Test
  void aRewrittenRequestKeepsTheLimitsAroundItsRouter() throws Exception {
    HttpHandler site = HttpHandler.streaming(Place.REWRITING_SUBTREE.around(COUNT));

    assertStatus(url(server().maxBodyBytes(1000).serve(ANY_PORT, site)) + "/v1/upload", 5000, 200);
  }

  @Test
  void aRewrittenRequestHasTheServersDeadline() throws Exception {
    RouteLimits patient = RouteLimits.builder().handlerTimeout(Duration.ofHours(1)).build();
    Router router =
        new Router()
            .filter("/v1", STRIP)
            .get("/silent", _ -> Reply.later(new CompletableFuture<>()))
            .mount("/", TARGET.limitedBy(patient));
    Wire wire = connect(server().handlerTimeout(ofMillis(50)).serve(ANY_PORT, router));

    assertThat(wire.ask(head("GET /v1/silent")).status()).isEqualTo(503);
  }

  @Test
  void aStreamThatHasAllComeIsStillTooLongToReadWhole() throws Exception {
    HttpHandler whole = HttpHandler.streaming(request -> Response.text(request.body().text()));
    Wire wire = connect(server().maxBodyBytes(2).serve(ANY_PORT, whole));

    wire.send(head("POST /", "Transfer-Encoding: chunked") + "3\r\nabc\r\n0\r\n\r\n");

    assertThat(wire.readMessage().status()).isEqualTo(413);
  }

  /** Sends that many bytes by each version, with a length and without. */
  private void assertStatus(String url, int bytes, int status) throws Exception {
    byte[] content = new byte[bytes];
    for (String each : List.of(url, url.replace("http", "h2c"))) {
      for (Body body : List.of(Body.of(content), Body.writtenBy(out -> out.write(content)))) {
        assertThat(get(client().build().send(Request.post(each, body))).status())
            .as("%s, %d bytes, declared as %d", each, bytes, body.length())
            .isEqualTo(status);
      }
    }
  }
}

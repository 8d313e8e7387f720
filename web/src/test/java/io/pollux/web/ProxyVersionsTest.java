package io.pollux.web;

import static io.pollux.testing.Waits.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pollux.http.Backends;
import io.pollux.http.Body;
import io.pollux.http.BodyFeed;
import io.pollux.http.Headers;
import io.pollux.http.HttpClient;
import io.pollux.http.HttpHandler;
import io.pollux.http.HttpServer;
import io.pollux.http.Outcome;
import io.pollux.http.Reply;
import io.pollux.http.Request;
import io.pollux.http.Response;
import io.pollux.http.StreamResetException;
import io.pollux.scheduler.RequestException;
import io.pollux.testing.Tool;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The proxy between each version of HTTP and each other. */
@ParameterizedClass
@CsvSource({"http, h2c", "h2c, http", "h2c, h2c"})
class ProxyVersionsTest extends Fixture {
  private static final int ENHANCE_YOUR_CALM = 11;

  @Parameter(0)
  String front;

  @Parameter(1)
  String back;

  private String proxyTo(HttpHandler backend) throws IOException {
    Backends backends =
        HttpClient.builder(scheduler).backends(List.of(url(serve(backend)).replace("http", back)));
    return url(serve(ReverseProxy.to(backends))).replace("http", front);
  }

  private static String version(String scheme) {
    return scheme.equals("h2c") ? "2.0" : "1.1";
  }

  @Test
  void aGrpcCallMayTakeLongerThanTheRequestTimeoutToBegin() throws Exception {
    assumeTrue(front.equals("h2c") && back.equals("h2c"));
    Duration brief = Duration.ofMillis(100);
    HttpServer backend =
        serve(
            _ ->
                Reply.later(
                    scheduler.sleep(brief.multipliedBy(3)).thenApply(_ -> Response.text("first"))));
    Backends backends =
        HttpClient.builder(scheduler)
            .requestTimeout(brief)
            .backends(List.of(url(backend).replace("http", back)));
    Request call =
        Request.post(url(serve(ReverseProxy.to(backends))).replace("http", front), Body.of("ask"))
            .withHeader("Content-Type", "application/grpc");

    assertThat(get(client.send(call)).body().text()).isEqualTo("first");
  }

  @Test
  void theBackendHearsOfTheVersionTheHostAndTrailers() throws Exception {
    String url =
        proxyTo(
            request ->
                Response.text(
                    String.join(
                        " ",
                        request.version(),
                        request.header("Via"),
                        request.header("Host"),
                        request.header("TE"))));
    Request request = Request.get(url).withHeaders(Headers.of("Host", "named", "TE", "trailers"));
    assertThat(get(client.send(request)).body().text())
        .isEqualTo("HTTP/%s %s pollux named trailers", version(back), version(front));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "short"})
  void trailersPassBothWaysUnannounced(String text) throws Exception {
    String url = proxyTo(request -> Response.of(200).withBody(request.body()));
    Body sent =
        Body.writtenBy(
            out -> {
              out.write(text);
              out.setTrailers(Headers.of("X-Sum", "7"));
            });
    Body received = get(client.send(Request.post(url, sent))).body();
    assertThat(received.text()).isEqualTo(text);
    assertThat(received.trailers().first("X-Sum")).isEqualTo("7");
  }

  @Test
  void trailersAfterADeclaredLengthReachAClientThatTakesThem() throws Exception {
    assumeTrue(back.equals("h2c"), "HTTP/1.1 has no such message");
    String url =
        proxyTo(
            _ ->
                Response.of(200)
                    .withBody(
                        Body.writtenBy(
                            2,
                            out -> {
                              out.write("ok");
                              out.setTrailers(Headers.of("X-Sum", "7"));
                            })));
    assertThat(
            get(client.send(Request.get(url).withHeader("TE", "trailers")))
                .body()
                .trailers()
                .first("X-Sum"))
        .isEqualTo("7");
  }

  @Test
  void splitCookiesAreJoinedAndAHeadAloneStaysOneFrame() throws Exception {
    assumeTrue(front.equals("h2c"), "only HTTP/2 has them");
    String url =
        proxyTo(
            request ->
                Response.of(200)
                    .withHeaders(
                        Headers.of(
                            "Set-Cookie",
                            request.headers().all("Cookie").toString(),
                            "Set-Cookie",
                            "c=3")));
    String shown =
        Tool.run(directory, "nghttp -v -H cookie:a=1 -H cookie:b=2 " + url.replace("h2c", "http"));
    assertThat(shown)
        .contains("set-cookie: [a=1; b=2]", "set-cookie: c=3")
        .containsPattern("recv HEADERS frame <length=\\d+, flags=0x05")
        .doesNotContain("recv DATA");
    assertThat(shown.contains("content-length")).isEqualTo(back.equals("http"));
  }

  @Test
  void aBackendsResetBeforeItsHeadKeepsItsCodeOrIs502() throws Exception {
    var call =
        client.send(
            Request.post(
                proxyTo(
                    _ -> {
                      throw new StreamResetException(ENHANCE_YOUR_CALM);
                    }),
                Body.empty()));
    if (front.equals(back)) {
      assertThat(codeIn(catchThrowable(() -> get(call)))).isEqualTo(ENHANCE_YOUR_CALM);
    } else {
      assertThat(get(call).status()).isEqualTo(502);
      assertThat(leaks.nextError()).isInstanceOf(RequestException.class);
    }
  }

  @Test
  void aBackendsResetInMidBodyCutsTheResponse() throws Exception {
    CompletableFuture<BodyFeed> feed = new CompletableFuture<>();
    Response response =
        get(
            client.stream(
                Request.get(proxyTo(_ -> Response.of(200).withBody(Body.fedBy(feed::complete))))));
    get(feed).fail(new StreamResetException(ENHANCE_YOUR_CALM));
    Throwable cut = catchThrowable(() -> response.body().bytes());
    assertThat(cut).hasMessageContaining("cut off");
    assertThat(codeIn(cut))
        .isEqualTo(front.equals(back) ? ENHANCE_YOUR_CALM : front.equals("h2c") ? 2 : -1);
    assertThat(leaks.nextError()).hasMessageContaining("cut off");
  }

  @Test
  void aClientsResetReachesTheBackend() throws Exception {
    CompletableFuture<Request> arrived = new CompletableFuture<>();
    String url =
        proxyTo(
            HttpHandler.streaming(
                request -> {
                  arrived.complete(request);
                  return Reply.later(new CompletableFuture<Response>());
                }));
    CompletableFuture<BodyFeed> feed = new CompletableFuture<>();
    var _ = client.stream(Request.post(url, Body.fedBy(feed::complete)));
    CompletableFuture<Outcome> ended = get(arrived).ended();
    get(feed).fail(new StreamResetException(ENHANCE_YOUR_CALM));
    assertThat(get(ended).reason()).isEqualTo(Outcome.Reason.CLIENT_LEFT);
    assertThat(codeIn(get(ended).cause()))
        .isEqualTo(
            front.equals(back)
                ? ENHANCE_YOUR_CALM
                : back.equals("h2c") ? StreamResetException.CANCEL : -1);
  }

  private static int codeIn(Throwable cause) {
    return cause == null
        ? -1
        : cause instanceof StreamResetException reset ? reset.code() : codeIn(cause.getCause());
  }
}

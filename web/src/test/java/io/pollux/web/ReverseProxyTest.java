package io.pollux.web;

import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.next;
import static io.pollux.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.http.Backends;
import io.pollux.http.Body;
import io.pollux.http.HttpClient;
import io.pollux.http.HttpHandler;
import io.pollux.http.HttpServer;
import io.pollux.http.Reply;
import io.pollux.http.Request;
import io.pollux.http.Response;
import io.pollux.http.Router;
import io.pollux.http.websocket.WebSocket;
import io.pollux.http.websocket.WebSocketOptions;
import io.pollux.http.websocket.WebSockets;
import io.pollux.scheduler.RequestException;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;

class ReverseProxyTest extends Fixture {
  private HttpServer proxyTo(HttpServer backend, Duration timeout) throws IOException {
    return serve(
        new Router()
            .mount(
                "/api",
                ReverseProxy.to(
                    HttpClient.builder(scheduler)
                        .requestTimeout(timeout)
                        .backends(List.of(url(backend)))))
            .filteredBy(new Gzip()));
  }

  private HttpServer proxyTo(HttpHandler backend) throws IOException {
    return proxyTo(serve(backend), Duration.ofHours(1));
  }

  @Test
  void hopByHopFieldsGoAndForwardedOnesAreSet() throws Exception {
    HttpServer proxy =
        proxyTo(
            it -> Response.text(it.target() + "\n" + it.headers() + it.body().trailers() + "end"));

    Socket socket =
        send(
            proxy,
            "POST /api/a?b HTTP/1.1\r\nHost: site\r\nConnection: x-hop, upgrade\r\nX-Hop: 1\r\nUpgrade: h2c\r\nX-Forwarded-For: 192.0.2.6\r\nForwarded: for=192.0.2.6\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nx\r\n0\r\nX-Sum: 1\r\nAuthorization: smuggled\r\n\r\n");

    assertThat(readThrough(socket.getInputStream(), "end"))
        .contains(
            "/a?b\n",
            "X-Forwarded-For: 127.0.0.1",
            "X-Forwarded-Host: site",
            "X-Forwarded-Proto: http",
            "X-Forwarded-Prefix: /api",
            "Via: 1.1 pollux",
            "X-Sum: 1")
        .doesNotContain("X-Hop", "h2c", "192.0.2.6", "smuggled");
  }

  @Test
  void aSmallPutIsSentAgainHoweverLateItsBodyAndARecoveryHearsWhyNoneAnswered() throws Exception {
    Backends backends =
        HttpClient.builder(scheduler)
            .backends(
                List.of(
                    url(serve(_ -> Response.of(503))),
                    url(serve(it -> Response.text(it.body().length() + " bytes")))))
            .byRoundRobin()
            .failsIf(it -> it.status() == 503)
            .retry(1);
    HttpServer proxy =
        serve(
            ReverseProxy.to(backends)
                .recoveredBy((_, cause) -> Response.text(cause.getCause().getMessage())));
    for (int i = 0; i < 2; i++) {
      Request put =
          Request.of("PUT", url(proxy))
              .withBody(
                  Body.writtenBy(
                      3,
                      out -> {
                        scheduler.sleep(Duration.ofMillis(50)).get();
                        out.write("abc");
                      }));
      assertThat(get(client.send(put)).body().text()).isEqualTo("3 bytes");
    }
    backends.close();
    assertThat(fetch(proxy).body().text()).contains("closed");
    assertThat(leaks.nextError()).hasMessageContaining("closed");
  }

  @Test
  void aClientCannotStripWhatAFilterSets() throws Exception {
    Backends backends =
        HttpClient.builder(scheduler)
            .backends(List.of(url(serve(it -> Response.text("" + it.header("X-Tenant"))))));
    HttpServer proxy =
        serve(
            ReverseProxy.to(backends)
                .filteredBy((request, next) -> next.handle(request.withHeader("X-Tenant", "one"))));

    assertThat(fetch(proxy, "Connection", "x-tenant").body().text()).isEqualTo("one");

    backends.close();
    assertThat(fetch(proxy).status()).isEqualTo(502);
    assertThat(leaks.nextError()).isInstanceOf(RejectedExecutionException.class);
  }

  @Test
  void aWebSocketPassesWithItsFirstFrameAndItsTerms() throws Exception {
    WebSocketOptions options =
        WebSocketOptions.builder().protocols("chat").compression(true).build();
    HttpServer proxy =
        proxyTo(
            WebSockets.handler(
                options,
                socket -> {
                  socket.send("welcome");
                  return socket::send;
                }));
    BlockingQueue<String> heard = new LinkedBlockingQueue<>();

    WebSocket socket =
        get(WebSockets.connect(client, Request.get(url(proxy) + "/api"), options, _ -> heard::add));
    socket.send("x".repeat(100_000));

    assertThat(socket.protocol()).isEqualTo("chat");
    assertThat(next(heard)).isEqualTo("welcome");
    assertThat(next(heard)).hasSize(100_000);
    socket.close();
    until("both sides are closed", () -> proxy.stats().connections() == 0);
  }

  @Test
  void eventsPassAtOnceAndEndWhenTheClientLeaves() throws Exception {
    CompletableFuture<EventStream> stream = new CompletableFuture<>();
    Socket socket =
        send(
            proxyTo(it -> Events.stream(it, Duration.ofHours(1), stream::complete)),
            "GET /api HTTP/1.1\r\nHost: a\r\nAccept-Encoding: gzip\r\n\r\n");
    readThrough(socket.getInputStream(), "\r\n\r\n");

    get(stream).send("now");

    readThrough(socket.getInputStream(), "data: now\n\n\r\n");
    socket.close();
    get(get(stream).closed());
  }

  @Test
  void aClientThatLeavesCancelsTheBackendsRequest() throws Exception {
    CompletableFuture<Request> asked = new CompletableFuture<>();
    Socket socket =
        send(
            proxyTo(
                request -> {
                  asked.complete(request);
                  return Reply.later(new CompletableFuture<Response>());
                }),
            "GET /api HTTP/1.1\r\nHost: a\r\n\r\n");
    CompletableFuture<Void> cancelled = get(asked).cancelled();

    socket.close();

    get(cancelled);
  }

  @Test
  void aSlowBackendGives504AndAMissingOne502() throws Exception {
    HttpServer backend = serve(_ -> Reply.later(new CompletableFuture<Response>()));
    Request slow = Request.get(url(proxyTo(backend, Duration.ofMillis(100))) + "/api");
    Request missing = Request.get(url(proxyTo(backend, Duration.ofHours(1))) + "/api");

    assertThat(get(client.send(slow)).status()).isEqualTo(504);
    get(backend.shutdown(Duration.ZERO));
    assertThat(get(client.send(missing)).status()).isEqualTo(502);
    assertThat(List.of(leaks.nextError(), leaks.nextError()))
        .hasOnlyElementsOfType(RequestException.class);
  }
}

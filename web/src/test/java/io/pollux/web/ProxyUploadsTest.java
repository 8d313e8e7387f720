package io.pollux.web;

import static io.pollux.testing.Waits.get;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.http.Backends;
import io.pollux.http.Body;
import io.pollux.http.HttpClient;
import io.pollux.http.HttpHandler;
import io.pollux.http.HttpServer;
import io.pollux.http.Reply;
import io.pollux.http.Request;
import io.pollux.http.Response;
import io.pollux.scheduler.Handlers;
import io.pollux.scheduler.RequestException;
import io.pollux.scheduler.Scheduler;
import io.pollux.testing.TimerHold;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whom the proxy blames when a request fails in mid-upload. A stray report fails any test. */
class ProxyUploadsTest extends Fixture {
  private static final String HALF_A_REQUEST =
      "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n\r\nx";
  private static final Duration SOON = Duration.ofMillis(50);
  private static final Duration NEVER = Duration.ofHours(1);

  private final CompletableFuture<Request> arrived = new CompletableFuture<>();
  private TimerHold timers;
  private Socket socket;

  /**
   * Returns once the backend has the head. The proxy runs wholly on one loop, where it hears of a
   * body's timeout before it hears that the request is cancelled.
   */
  private void beginUpload(Duration progressTimeout, Duration requestTimeout) throws Exception {
    Scheduler one =
        leaks.closeLater(
            Scheduler.builder()
                .loops(1)
                .handlers(Handlers.onLoop())
                .shutdownTimeout(Duration.ZERO)
                .loopOptions(it -> it.workPerPhase(1).onError((_, e) -> leaks.errors.add(e)))
                .start());
    timers =
        TimerHold.begin(leaks, one.loops(), (loop, task) -> loop.schedule(Duration.ZERO, task));
    HttpServer backend =
        serve(
            HttpHandler.streaming(
                request -> {
                  arrived.complete(request);
                  return Reply.later(new CompletableFuture<Response>());
                }));
    Backends backends =
        HttpClient.builder(one).requestTimeout(requestTimeout).backends(List.of(url(backend)));
    HttpServer proxy =
        HttpServer.builder(one)
            .progressTimeout(progressTimeout)
            .serve(ANY_PORT, ReverseProxy.to(backends));
    socket = send(proxy, HALF_A_REQUEST);
    get(arrived);
  }

  private void expectStatus(int status) throws IOException {
    assertThat(readThrough(socket.getInputStream(), "\r\n")).startsWith("HTTP/1.1 " + status);
  }

  private void reset() throws IOException {
    socket.setSoLinger(true, 0);
    socket.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStalledUploadIsNotTheBackendsFault(boolean byDeadline) throws Exception {
    beginUpload(byDeadline ? NEVER : SOON, byDeadline ? SOON : NEVER);

    timers.release();

    expectStatus(408);
    get(get(arrived).cancelled());
    assertThat(leaks.errors).isEmpty();
  }

  @Test
  void aBackendThatIsLostInMidUploadIsReportedThoughItsClientThenLeaves() throws Exception {
    beginUpload(NEVER, NEVER);

    get(arrived).peer().abort();

    expectStatus(502);
    reset();
    assertThat(leaks.nextError()).isInstanceOf(RequestException.class);
  }

  @Test
  void aFiltersBodyThatFailsIsReportedThoughItsClientThenLeaves() throws Exception {
    Backends backends =
        HttpClient.builder(scheduler).backends(List.of(url(serve(_ -> Response.of(200)))));
    Body broken = Body.fedBy(feed -> feed.fail(new IOException("no disk")));
    HttpServer proxy =
        serve(ReverseProxy.to(backends).filteredBy((it, next) -> next.handle(it.withBody(broken))));

    socket = send(proxy, HALF_A_REQUEST);

    expectStatus(502);
    reset();
    assertThat(leaks.nextError())
        .hasMessageContaining("phase SEND")
        .hasMessageContaining("no disk");
  }
}

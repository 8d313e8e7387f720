package io.pollux.trials;

import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.core.ListenerOptions;
import io.pollux.http.Backends;
import io.pollux.http.Body;
import io.pollux.http.HttpClient;
import io.pollux.http.HttpHandler;
import io.pollux.http.HttpServer;
import io.pollux.http.Outcome;
import io.pollux.http.Reply;
import io.pollux.http.Request;
import io.pollux.http.Response;
import io.pollux.http.Router;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * HTTP calls in either version and with every kind of body, to an echo server and perhaps through a
 * proxy. Some are given up on the way. Every request that a handler sees must end, and no cut body
 * may look whole.
 */
final class HttpTrial {
  private static final int CALLS = 8;

  private final Trial trial;
  private final Path file;
  private final byte[] fileContent;
  private final List<CompletableFuture<Outcome>> outcomes = new CopyOnWriteArrayList<>();
  private final List<CompletableFuture<Void>> calls = new ArrayList<>();
  private final List<Runnable> checks = new ArrayList<>();

  HttpTrial(Trial trial, Path file, byte[] fileContent) {
    this.trial = trial;
    this.file = file;
    this.fileContent = fileContent;
  }

  void run() throws IOException {
    HttpHandler echo = request -> Response.of(200).withBody(request.body());
    HttpServer server =
        serve(
            new Router()
                .any("/whole", echo)
                .any("/stream", HttpHandler.streaming(echo))
                .any("/file", _ -> Response.of(200).withBody(Body.ofFile(file))));
    HttpServer front = trial.random.nextInt(3) == 0 ? proxyTo(server) : server;
    HttpClient client = newClient().build();
    trial.beginFaults();
    for (int i = 0; i < CALLS; i++) {
      call(client, i % 2 == 0 ? "PUT" : "POST", urlOf(front));
    }

    trial.runUntil("every call ends", () -> calls.stream().allMatch(CompletableFuture::isDone));
    trial.finish();

    checks.forEach(Runnable::run);
    trial.runUntil(
        "every request ends", () -> outcomes.stream().allMatch(CompletableFuture::isDone));
    assertThat(List.of(server.stats(), front.stats()))
        .allMatch(it -> it.inFlight() + it.waiting() + it.connections() + it.openStreams() == 0);
  }

  private HttpServer serve(HttpHandler handler) throws IOException {
    return HttpServer.builder(trial.scheduler())
        .maxUnfinished(1 + trial.random.nextInt(CALLS))
        .maxStreams(CALLS + trial.random.nextInt(CALLS))
        .listener(ListenerOptions.builder().connections(trial.options().build()).build())
        .serve(
            Trial.ANY_PORT,
            handler.filteredBy(
                (request, next) -> {
                  outcomes.add(request.ended());
                  return next.handle(request);
                }));
  }

  private HttpServer proxyTo(HttpServer server) throws IOException {
    Backends backends = newClient().backends(List.of(urlOf(server)));
    return serve(
        HttpHandler.streaming(
            request -> {
              CompletableFuture<Response> onward = backends.stream(request);
              var _ = request.cancelled().thenRun(() -> onward.cancel(false));
              return Reply.later(onward.exceptionally(_ -> Response.of(502)));
            }));
  }

  private HttpClient.Builder newClient() {
    return HttpClient.builder(trial.scheduler())
        .maxConnections(3)
        .connections(trial.options().build());
  }

  private String urlOf(HttpServer server) {
    return (trial.random.nextBoolean() ? "http" : "h2c") + "://127.0.0.1:" + server.port();
  }

  private void call(HttpClient client, String method, String url) throws IOException {
    int kind = trial.random.nextInt(4);
    byte[] sent = kind == 0 ? fileContent : trial.bytes(0);
    Body body =
        switch (kind) {
          case 0 -> Body.ofFile(file);
          case 1 -> Body.of(sent);
          case 2 -> Body.writtenBy(sent.length, out -> out.write(sent));
          default ->
              Body.fedBy(
                  feed -> {
                    feed.offer(sent);
                    feed.finish();
                  });
        };
    String path = List.of("/whole", "/stream", "/file").get(trial.random.nextInt(3));
    byte[] expected = path.equals("/file") ? fileContent : sent;
    Request request = Request.of(method, url + path).withBody(body);
    CompletableFuture<Response> response =
        trial.random.nextBoolean() ? client.send(request) : client.stream(request);
    ByteArrayOutputStream received = new ByteArrayOutputStream();
    CompletableFuture<Void> call = response.thenCompose(it -> read(it, received));
    boolean givenUp = trial.random.nextInt(5) == 0;
    if (givenUp) {
      trial.loop.schedule(
          Duration.ofNanos(trial.random.nextInt(3_000_000)),
          () -> {
            response.cancel(false);
            var _ = response.thenAccept(it -> it.body().close());
          });
    }
    calls.add(call);
    checks.add(
        () -> {
          Trial.assertPrefix(received, expected);
          if (!givenUp && RequestTrial.succeeded(trial, call)) {
            assertThat(received.size())
                .as("bytes of a body that ended well")
                .isEqualTo(expected.length);
          }
        });
  }

  private CompletableFuture<Void> read(Response response, ByteArrayOutputStream received) {
    if (response.status() != 200) {
      response.body().close();
      return CompletableFuture.failedFuture(new IOException("the answer was " + response));
    }
    return response
        .body()
        .forEach(
            piece -> {
              received.writeBytes(piece);
              return CompletableFuture.runAsync(() -> {}, trial.loop);
            });
  }
}

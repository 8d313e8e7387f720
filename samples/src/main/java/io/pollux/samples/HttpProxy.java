package io.pollux.samples;

import io.pollux.http.Backends;
import io.pollux.http.Headers;
import io.pollux.http.HttpClient;
import io.pollux.http.HttpException;
import io.pollux.http.HttpHandler;
import io.pollux.http.HttpServer;
import io.pollux.http.Reply;
import io.pollux.http.Request;
import io.pollux.http.Response;
import io.pollux.scheduler.Handlers;
import io.pollux.scheduler.RequestException;
import io.pollux.scheduler.Scheduler;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * A reverse proxy. Bodies pass as streams, so the slower side sets the pace and nothing piles up.
 */
@Command(name = "http-proxy", description = "Balances HTTP requests over backends.")
final class HttpProxy implements Callable<Integer> {
  private static final int CONNECTIONS_PER_BACKEND = 1024;

  @Mixin ServerFlags server = new ServerFlags();
  @Mixin ListenerFlags listening = new ListenerFlags();

  @Option(
      names = "--to",
      required = true,
      split = ",",
      paramLabel = "URL",
      description = "The backends.")
  List<String> urls = new ArrayList<>();

  @Override
  public Integer call() throws Exception {
    try (Scheduler scheduler =
        Scheduler.builder().loops(server.threads()).handlers(Handlers.onLoop()).start()) {
      Backends backends =
          HttpClient.builder(scheduler)
              .maxConnections(CONNECTIONS_PER_BACKEND)
              .requestTimeout(Duration.ofMinutes(1))
              .backends(urls);

      HttpServer proxy =
          HttpServer.builder(scheduler)
              .listener(listening.options())
              .serve(
                  server.listenAddress(),
                  HttpHandler.streaming(request -> forward(request, backends)));
      ServerFlags.serve(scheduler, proxy.address());
    }
    return 0;
  }

  private static Reply forward(Request request, Backends backends) {
    if (request.method().equals("CONNECT")) {
      throw new HttpException(501, "this is a reverse proxy");
    }
    String via = request.version().substring("HTTP/".length()) + " pollux";
    Headers headers = request.headers().endToEnd().without("Expect").plus("Via", via);
    String hops = request.header("Max-Forwards");
    // RFC 9110, section 7.6.2.
    if (hops != null && hops.matches("\\d{1,9}") && request.method().matches("OPTIONS|TRACE")) {
      if (Integer.parseInt(hops) == 0) {
        return Response.of(request.method().equals("OPTIONS") ? 200 : 501);
      }
      headers = headers.with("Max-Forwards", Integer.toString(Integer.parseInt(hops) - 1));
    }
    if (request.peer().remoteAddress() instanceof InetSocketAddress client) {
      headers = headers.with("X-Forwarded-For", client.getAddress().getHostAddress());
    }
    CompletableFuture<Response> call =
        backends.stream(
            request
                .withHeaders(headers)
                .withInterimListener(
                    hint -> request.sendInterim(hint.status(), hint.headers().endToEnd())));
    var _ = request.cancelled().thenRun(() -> call.cancel(false));
    return Reply.later(
        call.handle(
            (response, failure) ->
                failure == null
                    ? response.withHeaders(response.headers().endToEnd())
                    : gatewayError(request, failure)));
  }

  private static Response gatewayError(Request request, Throwable failure) {
    if (!(failure instanceof CancellationException)) {
      request.peer().loop().report("no backend answered", failure);
    }
    return failure instanceof RequestException lost && lost.isTimeout()
        ? Response.text("504 Gateway Timeout\n").withStatus(504)
        : Response.text("502 Bad Gateway\n").withStatus(502);
  }
}

package io.pollux.web;

import static java.util.Objects.requireNonNull;

import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.http.Backends;
import io.pollux.http.Headers;
import io.pollux.http.HttpException;
import io.pollux.http.HttpHandler;
import io.pollux.http.Reply;
import io.pollux.http.Request;
import io.pollux.http.Response;
import io.pollux.http.StreamResetException;
import io.pollux.scheduler.Phase;
import io.pollux.scheduler.RequestException;
import java.net.InetAddress;
import java.net.SocketTimeoutException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A handler that passes requests to backends, in any version of HTTP, with WebSocket, events and
 * gRPC. Bodies are streams, so the slower side sets the pace. An upload that stands still gives
 * 408, a backend that is too slow 504, and any other failure 502. It never blocks, so it may run on
 * the loop.
 *
 * {@snippet :
 * router.mount("/api", ReverseProxy.to(HttpClient.builder(scheduler).backends(urls)));
 * }
 */
public final class ReverseProxy implements HttpHandler {
  /** Other upgrades, such as to HTTP/2, would carry requests past the routes and filters here. */
  private static final String WEBSOCKET = "websocket";

  private static final int REPEATABLE_BYTES_MAX = 64 * 1024;
  private static final ConnectionHandler UNTIL_PIPED = _ -> {};

  private final Backends backends;

  private ReverseProxy(Backends backends) {
    this.backends = backends;
  }

  /** Returns a proxy with the limits and timeouts of {@code backends}. */
  public static ReverseProxy to(Backends backends) {
    return new ReverseProxy(requireNonNull(backends, "backends"));
  }

  /** A small PUT or DELETE is read whole, so that it can be sent again. */
  @Override
  public boolean streamsBody(Request head) {
    long length = head.headers().contentLength();
    return !(head.method().equals("PUT") || head.method().equals("DELETE"))
        || head.header("Expect") != null
        || length < 0
        || length > REPEATABLE_BYTES_MAX;
  }

  @Override
  public Reply handle(Request request) {
    if (request.method().equals("CONNECT")) {
      throw new HttpException(501, "this is a reverse proxy");
    }
    Headers headers = headersFor(request);
    String hops = request.header("Max-Forwards");
    // RFC 9110, section 7.6.2.
    if (hops != null && hops.matches("\\d{1,9}") && request.method().matches("OPTIONS|TRACE")) {
      if (Integer.parseInt(hops) == 0) {
        return Response.of(request.method().equals("OPTIONS") ? 200 : 501);
      }
      headers = headers.with("Max-Forwards", Integer.toString(Integer.parseInt(hops) - 1));
    }
    Request outgoing =
        request
            .withHeaders(headers)
            .withInterimListener(
                hint -> request.sendInterim(hint.status(), hint.headers().endToEnd()));
    try {
      return asksForWebSocket(request)
          ? upgrade(outgoing)
          : relay(request, backends.stream(outgoing), ReverseProxy::passed);
    } catch (RejectedExecutionException closed) {
      throw gatewayError(request, closed);
    }
  }

  /**
   * A backend believes this proxy, so what a client says of itself is dropped, which {@code
   * endToEnd} does, or replaced.
   */
  private static Headers headersFor(Request request) {
    Forwarded.Client client = Forwarded.clientOf(request);
    InetAddress address = client.address();
    Headers headers =
        request
            .headers()
            .endToEnd()
            .without("Expect")
            .without("Forwarded")
            .without("X-Real-IP")
            .without("X-Forwarded-Port")
            .plus("Via", request.version().substring("HTTP/".length()) + " pollux")
            .with("X-Forwarded-Proto", client.scheme());
    if (request.headers().lists("TE", "trailers")) {
      headers = headers.plus("TE", "trailers").plus("Connection", "TE");
    }
    headers = set(headers, "X-Forwarded-For", address == null ? null : address.getHostAddress());
    headers = set(headers, "X-Forwarded-Host", client.host());
    return set(headers, "X-Forwarded-Prefix", request.prefix());
  }

  private static Headers set(Headers headers, String name, @Nullable String value) {
    return value == null || value.isEmpty() ? headers.without(name) : headers.with(name, value);
  }

  private static boolean asksForWebSocket(Request request) {
    return request.headers().lists("Upgrade", WEBSOCKET)
        && request.headers().lists("Connection", "upgrade")
        && request.method().equals("GET");
  }

  private Reply upgrade(Request request) {
    CompletableFuture<Connection> switched = new CompletableFuture<>();
    CompletableFuture<Response> call =
        backends.upgrade(
            request.withHeader("Upgrade", WEBSOCKET).withHeader("Connection", "Upgrade"),
            (_, backend) -> {
              backend.pause();
              switched.complete(backend);
              return UNTIL_PIPED;
            });
    var _ =
        request
            .ended()
            .thenAcceptBoth(
                switched,
                (outcome, backend) -> {
                  if (outcome.status() != 101 || outcome.cause() != null) {
                    backend.abort();
                  }
                });
    return relay(
        request,
        call,
        response ->
            response.status() == 101 ? piped(response, switched.resultNow()) : passed(response));
  }

  private static Response piped(Response switched, Connection backend) {
    return Response.upgrade(
            WEBSOCKET,
            client -> {
              var _ = Connection.pipe(client, backend);
              return UNTIL_PIPED;
            })
        .withHeaders(switched.headers().endToEnd());
  }

  private static Response passed(Response response) {
    return response.withHeaders(response.headers().endToEnd());
  }

  private static Reply relay(
      Request request, CompletableFuture<Response> call, UnaryOperator<Response> change) {
    var _ = request.cancelled().thenRun(() -> call.cancel(false));
    return Reply.later(
        call.handle(
            (response, failure) -> {
              if (failure != null) {
                throw gatewayError(request, failure);
              }
              return change.apply(response);
            }));
  }

  private static RuntimeException gatewayError(Request request, Throwable failure) {
    if (failure.getCause() instanceof StreamResetException reset
        && request.version().equals("HTTP/2.0")) {
      return new CompletionException(reset);
    }
    HttpException error = errorFor(failure);
    error.initCause(failure);
    if (error.status() >= 500 && !(failure instanceof CancellationException)) {
      report(request, failure);
    }
    return error;
  }

  private static HttpException errorFor(Throwable failure) {
    if (!(failure instanceof RequestException lost && lost.isTimeout())) {
      return new HttpException(502, "Bad Gateway");
    }
    return lost.getCause() instanceof SocketTimeoutException
        ? new HttpException(408, "no more of the body came")
        : new HttpException(504, "Gateway Timeout");
  }

  private static void report(Request request, Throwable failure) {
    Runnable report = () -> request.peer().loop().report("no backend answered", failure);
    if (failure instanceof RequestException lost && lost.phase() == Phase.SEND) {
      // A client that breaks off its upload fails the call too, and only the outcome shows that.
      var _ =
          request
              .ended()
              .thenAccept(
                  outcome -> {
                    if (outcome.cause() == null) {
                      report.run();
                    }
                  });
    } else {
      report.run();
    }
  }
}

package io.pollux.http;

import io.pollux.http.internal.Limits;
import io.pollux.http.internal.body.BodyGatherer;
import io.pollux.http.internal.body.WholeBody;
import io.pollux.http.internal.message.RealRequest;
import io.pollux.http.internal.server.InMemoryStream;
import io.pollux.http.internal.server.ServedHandler;
import io.pollux.scheduler.Pollux;
import java.util.concurrent.CompletableFuture;

/**
 * A handler that is served with no socket, for tests. Requests take the same way as at an {@link
 * HttpServer}, with its limits, signals and answers to failures; only upgrades cannot be made.
 *
 * {@snippet :
 * Response response = InMemoryServer.of(router).send(Request.get("/users/7")).get();
 * }
 *
 * @see HttpServer.Builder#inMemory
 */
public final class InMemoryServer {
  private final ServedHandler served;
  private final Limits limits;

  InMemoryServer(ServedHandler served, Limits limits) {
    this.served = served;
    this.limits = limits;
  }

  /** Serves with the default settings, on the {@linkplain Pollux#scheduler global scheduler}. */
  public static InMemoryServer of(HttpHandler handler) {
    return HttpServer.builder(Pollux.scheduler()).inMemory(handler);
  }

  /** Sends a request, which need name only a path, and reads all of its response. */
  public CompletableFuture<Response> send(Request request) {
    return stream(request)
        .thenCompose(
            response -> {
              BodyGatherer bytes = new BodyGatherer(null);
              Body body = response.body();
              return body.forEach(
                      piece -> {
                        bytes.add(piece);
                        return CompletableFuture.completedFuture(null);
                      })
                  .thenCompose(
                      _ ->
                          delivered(
                              response.withBody(
                                  new WholeBody(bytes.join(), body.trailers(), false))));
            });
  }

  /** The end of a body may be heard on a loop, where the caller's stages do not belong. */
  private CompletableFuture<Response> delivered(Response response) {
    CompletableFuture<Response> future = new CompletableFuture<>();
    served.server.communicator.complete(future, response, null);
    return future;
  }

  /**
   * Sends a request, and gives its response as soon as the head has come. Closing the body, or
   * cancelling the future, is a client's leaving.
   */
  public CompletableFuture<Response> stream(Request request) {
    return new InMemoryStream(served, limits, (RealRequest) request).start();
  }
}

package io.pollux.http;

import io.pollux.scheduler.internal.CallFuture;
import io.pollux.scheduler.internal.Communicator;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.concurrent.CompletableFuture;

/** One call of a client, from its first request through any redirects to its response. */
final class ClientCall {
  private static final String ACCEPT_ENCODING = "Accept-Encoding";

  private final HttpRequester client;
  private final boolean streams;
  private final long timeoutNanos;
  private final long startNanos = System.nanoTime();
  private final CallFuture<Response> result;
  private int redirects;
  private boolean decompresses;

  private ClientCall(HttpRequester client, boolean streams, long timeoutNanos) {
    this.client = client;
    this.streams = streams;
    this.timeoutNanos = timeoutNanos;
    result = new CallFuture<>(Communicator.of(client.scheduler()).contexts.nearest().loop);
  }

  /** With {@code streams}, the response is wanted as soon as its head has come. */
  static CompletableFuture<Response> start(
      HttpRequester client, Request request, boolean streams, long timeoutNanos) {
    ClientCall call = new ClientCall(client, streams, timeoutNanos);
    call.decompresses =
        client.settings.maxInflatedBytes() > 0
            && request.header(ACCEPT_ENCODING) == null
            && request.header("Range") == null;
    call.send(
        call.decompresses ? request.withHeader(ACCEPT_ENCODING, "gzip") : request, timeoutNanos);
    return call.result;
  }

  private void send(Request request, long nanos) {
    CompletableFuture<Response> asked = client.exchange(request, streams, Math.max(1, nanos));
    result.follow(asked);
    var _ =
        asked.whenComplete(
            (response, cause) -> {
              if (cause == null) {
                onResponse(request, response);
              } else {
                request.body().close();
                result.completeExceptionally(cause);
              }
            });
  }

  private void onResponse(Request request, Response response) {
    try {
      Request next = client.maxRedirects() == 0 ? null : Redirects.next(request, response);
      Response given =
          next == null && decompresses
              ? GzipBodies.decompressed(response, streams, maxInflatedBytes())
              : response;
      if (next == null && result.complete(given)) {
        return;
      }
      given.body().close();
      if (next != null && !result.isDone()) {
        follow(next);
      }
    } catch (IOException | RuntimeException thrown) {
      response.body().close();
      result.completeExceptionally(thrown);
    }
  }

  private long maxInflatedBytes() {
    ClientSettings settings = client.settings;
    return Math.min(
        settings.maxInflatedBytes(), streams ? Long.MAX_VALUE : settings.limits().maxBodyBytes());
  }

  private void follow(Request next) throws ProtocolException {
    if (++redirects > client.maxRedirects()) {
      throw new ProtocolException(
          "the redirect to "
              + next.origin()
              + " is over followRedirects ("
              + client.maxRedirects()
              + ")");
    }
    send(next, streams ? timeoutNanos : timeoutNanos - (System.nanoTime() - startNanos));
  }
}

package io.pollux.http.internal.client;

import io.pollux.http.Response;
import io.pollux.http.internal.body.GzipBodies;
import io.pollux.http.internal.message.RealRequest;
import io.pollux.scheduler.internal.CallFuture;
import io.pollux.scheduler.internal.Communicator;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.concurrent.CompletableFuture;

/** One call of a client, from its first request through any redirects to its response. */
public final class ClientCall {
  private static final String ACCEPT_ENCODING = "Accept-Encoding";

  private final ClientSettings settings;
  private final int maxRedirects;
  private final Sender sender;
  private final boolean streams;
  private final long timeoutNanos;
  private final long startNanos = System.nanoTime();
  private final CallFuture<Response> result;
  private int redirects;
  private boolean decompresses;

  /** Sends one request to a pool that may serve it, and follows no redirect. */
  public interface Sender {
    CompletableFuture<Response> exchange(RealRequest request, boolean streams, long timeoutNanos);
  }

  private ClientCall(
      ClientSettings settings,
      int maxRedirects,
      Sender sender,
      boolean streams,
      long timeoutNanos) {
    this.settings = settings;
    this.maxRedirects = maxRedirects;
    this.sender = sender;
    this.streams = streams;
    this.timeoutNanos = timeoutNanos;
    result = new CallFuture<>(Communicator.of(settings.scheduler()).contexts.nearest().loop);
  }

  /** With {@code streams}, the response is wanted as soon as its head has come. */
  public static CompletableFuture<Response> start(
      ClientSettings settings,
      int maxRedirects,
      Sender sender,
      RealRequest request,
      boolean streams,
      long timeoutNanos) {
    ClientCall call = new ClientCall(settings, maxRedirects, sender, streams, timeoutNanos);
    call.decompresses =
        settings.maxInflatedBytes() > 0
            && request.header(ACCEPT_ENCODING) == null
            && request.header("Range") == null;
    call.send(
        call.decompresses ? request.withHeader(ACCEPT_ENCODING, "gzip") : request, timeoutNanos);
    return call.result;
  }

  private void send(RealRequest request, long nanos) {
    CompletableFuture<Response> asked = sender.exchange(request, streams, Math.max(1, nanos));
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

  private void onResponse(RealRequest request, Response response) {
    try {
      RealRequest next = maxRedirects == 0 ? null : Redirects.next(request, response);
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

    return Math.min(
        settings.maxInflatedBytes(), streams ? Long.MAX_VALUE : settings.limits().maxBodyBytes());
  }

  private void follow(RealRequest next) throws ProtocolException {
    if (++redirects > maxRedirects) {
      throw new ProtocolException(
          "the redirect to " + next.origin() + " is over followRedirects (" + maxRedirects + ")");
    }
    send(next, streams ? timeoutNanos : timeoutNanos - (System.nanoTime() - startNanos));
  }
}

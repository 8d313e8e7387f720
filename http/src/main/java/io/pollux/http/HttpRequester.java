package io.pollux.http;

import static java.util.Objects.requireNonNull;

import io.pollux.scheduler.RequestException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * Somewhere to send requests: an {@link HttpClient} or {@link Backends}. Every method is for any
 * thread.
 *
 * <p>A future fails with a {@link RequestException} if no response comes; any status counts as a
 * response. Completing it by other means, such as {@code cancel}, gives the request up. A request
 * takes its body: a streamed one is closed if it cannot be sent.
 */
public abstract class HttpRequester implements AutoCloseable {
  final ClientSettings settings;

  HttpRequester(ClientSettings settings) {
    this.settings = settings;
  }

  /** Sends a request, and reads all of its response. One deadline covers all that. */
  public final CompletableFuture<Response> send(Request request) {
    return send(request, settings.requestTimeout());
  }

  /** Like {@link #send(Request)}, with a deadline of its own. */
  public final CompletableFuture<Response> send(Request request, Duration timeout) {
    return start(request, false, timeout);
  }

  /**
   * Sends a request, and gives its response as soon as the head has come. Read its body to the end,
   * send it on, or close it. The deadline ends at the head, and starts afresh whenever some of the
   * request's body leaves.
   */
  public final CompletableFuture<Response> stream(Request request) {
    return stream(request, settings.requestTimeout());
  }

  /** Like {@link #stream(Request)}, with a deadline of its own. */
  public final CompletableFuture<Response> stream(Request request, Duration timeout) {
    return start(request, true, timeout);
  }

  /**
   * Refuses new requests and redirects, lets the others finish, and then closes the connections. It
   * does not wait.
   */
  @Override
  public abstract void close();

  private CompletableFuture<Response> start(Request request, boolean streams, Duration timeout) {
    requireNonNull(timeout, "timeout");
    try {
      if (request.method().equals("CONNECT")) {
        throw new IllegalArgumentException("this client cannot send CONNECT");
      }
      return Errand.start(this, new Question(request, streams), timeout);
    } catch (RuntimeException refused) {
      request.body().close();
      throw refused;
    }
  }

  abstract CompletableFuture<ClientCodec.Outcome> ask(Question question, Duration timeout);

  abstract int maxRedirects();
}

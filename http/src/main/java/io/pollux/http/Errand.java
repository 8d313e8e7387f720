package io.pollux.http;

import java.net.ProtocolException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** One call of a client, from its first request through any redirects to its response. */
final class Errand {
  private final HttpRequester client;
  private final Duration timeout;
  private final long startNanos;
  private final CompletableFuture<Response> result;
  private int redirects;

  private Errand(
      HttpRequester client, Duration timeout, long startNanos, CompletableFuture<Response> result) {
    this.client = client;
    this.timeout = timeout;
    this.startNanos = startNanos;
    this.result = result;
  }

  static CompletableFuture<Response> start(
      HttpRequester client, Question question, Duration timeout) {
    long startNanos = System.nanoTime();
    CompletableFuture<ClientCodec.Outcome> first = client.ask(question, timeout);
    Errand errand = new Errand(client, timeout, startNanos, first.newIncompleteFuture());
    errand.await(question, first);
    return errand.result;
  }

  private void await(Question question, CompletableFuture<ClientCodec.Outcome> asked) {
    var _ =
        result.whenComplete(
            (_, _) -> {
              if (!asked.isDone()) {
                asked.cancel(false);
              }
            });
    var _ =
        asked.whenComplete(
            (outcome, cause) -> {
              if (cause == null) {
                onResponse(question, outcome.response());
              } else {
                question.request().body().close();
                result.completeExceptionally(cause);
              }
            });
  }

  private void onResponse(Question question, Response response) {
    try {
      Request next =
          client.maxRedirects() == 0 ? null : Redirects.next(question.request(), response);
      if (next == null && result.complete(response)) {
        return;
      }
      response.body().close();
      if (next != null && !result.isDone()) {
        follow(new Question(next, question.streams()));
      }
    } catch (ProtocolException | RuntimeException thrown) {
      response.body().close();
      result.completeExceptionally(thrown);
    }
  }

  private void follow(Question next) throws ProtocolException {
    if (++redirects > client.maxRedirects()) {
      throw new ProtocolException(
          "the redirect to "
              + next.request().origin()
              + " is over followRedirects ("
              + client.maxRedirects()
              + ")");
    }
    await(
        next,
        client.ask(
            next, next.streams() ? timeout : timeout.minusNanos(System.nanoTime() - startNanos)));
  }
}

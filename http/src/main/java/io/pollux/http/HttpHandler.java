package io.pollux.http;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletableFuture;

/** Answers requests, where its scheduler runs handlers. */
@FunctionalInterface
public interface HttpHandler {
  /**
   * An {@link HttpException} answers with its status. Any other exception is reported, and answers
   * 500.
   */
  Reply handle(Request request) throws Exception;

  /**
   * Returns whether to be called as soon as the head of a request has arrived, and to get its body
   * as a stream of any length. By default the body is read whole first. This runs on the loop.
   *
   * @param head the request, with an empty body and no peer
   */
  default boolean streamsBody(Request head) {
    return false;
  }

  /** Returns {@code handler}, set to {@linkplain #streamsBody stream} every body. */
  static HttpHandler streaming(HttpHandler handler) {
    requireNonNull(handler, "handler");
    return new HttpHandler() {
      @Override
      public Reply handle(Request request) throws Exception {
        return handler.handle(request);
      }

      @Override
      public boolean streamsBody(Request head) {
        return true;
      }
    };
  }

  /**
   * Returns a handler that passes each request to {@code filter}, and streams the bodies that this
   * one does.
   */
  default HttpHandler filteredBy(Filter filter) {
    requireNonNull(filter, "filter");
    HttpHandler next = request -> answer(this, request);
    HttpHandler inner = this;
    return new HttpHandler() {
      @Override
      public Reply handle(Request request) throws Exception {
        return filter.handle(request, next);
      }

      @Override
      public boolean streamsBody(Request head) {
        return inner.streamsBody(head);
      }
    };
  }

  private static Reply answer(HttpHandler handler, Request request) throws Exception {
    try {
      return handler
          .handle(request)
          .recover(
              cause ->
                  cause instanceof HttpException refused
                      ? refused.toResponse()
                      : Reply.later(CompletableFuture.failedFuture(cause)));
    } catch (HttpException refused) {
      return refused.toResponse();
    }
  }

  /** Stands in front of a handler, as to check credentials or to log. */
  @FunctionalInterface
  interface Filter {
    /**
     * Answers by itself, or through {@code next}, which gives an {@link HttpException} as its
     * response.
     */
    Reply handle(Request request, HttpHandler next) throws Exception;
  }
}

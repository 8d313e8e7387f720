package io.pollux.http;

import io.pollux.http.internal.RequestLimits;
import org.jspecify.annotations.Nullable;

/**
 * A handler with something added, through which a server can still see what it asks of requests.
 *
 * @param inner the handler that was wrapped
 * @param call what answers in its place
 * @param streams whether it streams every body, whatever {@code inner} says
 */
record WrappedHandler(
    HttpHandler inner, HttpHandler call, boolean streams, @Nullable RouteLimits limits)
    implements HttpHandler {

  @Override
  public Reply handle(Request request) throws Exception {
    return call.handle(request);
  }

  @Override
  public boolean streamsBody(Request head) {
    return streams || inner.streamsBody(head);
  }

  /** Returns whether any request can have limits of its own, so that it is worth asking. */
  static boolean hasLimits(HttpHandler handler) {
    return switch (handler) {
      case WrappedHandler wrapped -> wrapped.limits != null || hasLimits(wrapped.inner);
      case Router router -> router.handlers().anyMatch(WrappedHandler::hasLimits);
      default -> false;
    };
  }

  static RequestLimits limitsFor(HttpHandler handler, Request head, RequestLimits outer) {
    return switch (handler) {
      case WrappedHandler wrapped ->
          limitsFor(
              wrapped.inner, head, wrapped.limits == null ? outer : wrapped.limits.over(outer));
      case Router router -> router.limitsFor(head, outer);
      default -> outer;
    };
  }
}

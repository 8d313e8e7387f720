package io.pollux.http;

/**
 * A handler with something in front of it, through which a server can still see its limits.
 *
 * @param inner the handler that was wrapped
 * @param call what answers in its place
 * @param limits those that hold where {@code inner} has none of its own
 */
record WrappedHandler(HttpHandler inner, HttpHandler call, RouteLimits limits)
    implements HttpHandler {

  @Override
  public Reply handle(Request request) throws Exception {
    if (limits.equals(RouteLimits.NONE)) {
      return call.handle(request);
    }
    // A lambda, or a filter that changed the path, may have hidden them from the server.
    limitsFor(request).enforceOn(request);
    return call.handle(limits.around(request));
  }

  @Override
  public RouteLimits limitsFor(Request head) {
    RouteLimits own = inner.limitsFor(head);
    // What stands in front may yet find the request a route.
    return own.equals(RouteLimits.UNWANTED_BODY) && !call.equals(inner) ? limits : own.over(limits);
  }

  @Override
  public boolean streamsBody(Request head) {
    return limitsFor(head.withBody(WholeBody.AWAITED)).streamsBody;
  }
}

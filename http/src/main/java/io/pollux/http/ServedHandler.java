package io.pollux.http;

import io.pollux.http.internal.BadMessage;
import io.pollux.http.internal.RequestHead;
import io.pollux.http.internal.RequestLimits;
import io.pollux.scheduler.Scheduler;
import io.pollux.scheduler.internal.server.PeerEndpoint;
import io.pollux.scheduler.internal.server.Server;

/** The handler of one {@link HttpServer}, and what it asks of each request before it is called. */
final class ServedHandler {
  static final String HANDLER_TIMEOUT = "handler-timeout";

  final Scheduler scheduler;
  final Server server;
  final HttpHandler handler;

  private final RequestLimits limits;
  private final boolean hasRouteLimits;

  ServedHandler(Scheduler scheduler, Server server, HttpHandler handler, RequestLimits limits) {
    this.scheduler = scheduler;
    this.server = server;
    this.handler = handler;
    this.limits = limits;
    hasRouteLimits = WrappedHandler.hasLimits(handler);
  }

  RequestLimits limitsFor(RequestHead head) {
    try {
      return hasRouteLimits
          ? WrappedHandler.limitsFor(handler, Request.received(head, Body.empty(), null), limits)
          : limits;
    } catch (HttpException _) {
      return limits; // its path has no route, which the router is going to tell it
    }
  }

  /** Throws what the request is to be refused with. */
  boolean streamsBody(RequestHead head, PeerEndpoint<?> from) throws BadMessage {
    try {
      return handler.streamsBody(Request.received(head, Body.empty(), null));
    } catch (HttpException refused) {
      throw new BadMessage(refused.status(), String.valueOf(refused.getMessage()));
    } catch (RuntimeException thrown) {
      from.report("streamsBody of " + head.method() + " " + head.target() + " failed", thrown);
      throw new BadMessage(500, "the handler failed");
    }
  }
}

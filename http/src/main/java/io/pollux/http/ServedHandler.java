package io.pollux.http;

import io.pollux.http.internal.RequestLimits;
import io.pollux.scheduler.Scheduler;
import io.pollux.scheduler.internal.server.Server;

/** The handler of one {@link HttpServer}, and what it asks of each request before it is called. */
final class ServedHandler {
  static final String HANDLER_TIMEOUT = "handler-timeout";

  final Scheduler scheduler;
  final Server server;
  final HttpHandler handler;

  private final RequestLimits limits;

  ServedHandler(Scheduler scheduler, Server server, HttpHandler handler, RequestLimits limits) {
    this.scheduler = scheduler;
    this.server = server;
    this.handler = handler;
    this.limits = limits;
  }

  /** Throws whatever the handler does. */
  RequestLimits limitsFor(Request head) {
    return handler.limitsFor(head).over(limits);
  }
}

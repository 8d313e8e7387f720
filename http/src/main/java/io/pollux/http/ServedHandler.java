package io.pollux.http;

import io.pollux.core.internal.control.Budget;
import io.pollux.http.internal.RequestHead;
import io.pollux.http.internal.RequestLimits;
import io.pollux.scheduler.Scheduler;
import io.pollux.scheduler.internal.server.Server;
import org.jspecify.annotations.Nullable;

/** The handler of one {@link HttpServer}, and what it asks of each request before it is called. */
final class ServedHandler {
  static final String HANDLER_TIMEOUT = "handler-timeout";

  final Scheduler scheduler;
  final Server server;
  final HttpHandler handler;
  final RequestLimits limits;

  ServedHandler(Scheduler scheduler, Server server, HttpHandler handler, RequestLimits limits) {
    this.scheduler = scheduler;
    this.server = server;
    this.handler = handler;
    this.limits = limits;
  }

  /** Any thread. Returns what has to be reserved before the handler of this request runs. */
  long bytesToReserve(Budget budget, RequestHead head, boolean streamsBody) {
    return server.replySizes.isInUse(budget)
        ? server.replySizes.bytesToReserve(
            budget, kindOf(head), streamsBody ? Budget.STREAM_BYTES : 0)
        : 0;
  }

  /** On the handler's thread. Returns null if the response is too small to count. */
  @Nullable ReplyMemory measure(Budget budget, RequestHead head, Response response) {
    ReplyMemory memory = ReplyMemory.of(response.body(), budget);
    if (memory != null || server.replySizes.isInUse(budget)) {
      server.replySizes.record(kindOf(head), memory == null ? 0 : memory.expectedBytes);
    }
    return memory;
  }

  /** Paths that differ only in segments with digits, which are mostly ids, are of one kind. */
  private static int kindOf(RequestHead head) {
    String target = head.target();
    int kind = head.method().hashCode();
    int segment = 0;
    boolean isId = false;
    for (int i = 0; i < target.length() && target.charAt(i) != '?'; i++) {
      char next = target.charAt(i);
      if (next == '/') {
        kind = 31 * kind + (isId ? 0 : segment);
        segment = 0;
        isId = false;
      } else {
        segment = 31 * segment + next;
        isId |= next >= '0' && next <= '9';
      }
    }
    return 31 * kind + (isId ? 0 : segment);
  }

  /** Throws whatever the handler does. */
  RequestLimits limitsFor(Request head) {
    return handler.limitsFor(head).over(limits);
  }
}

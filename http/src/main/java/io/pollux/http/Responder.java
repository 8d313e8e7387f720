package io.pollux.http;

import static java.util.Objects.requireNonNullElse;

import io.pollux.core.HandlerFactory;
import io.pollux.http.internal.Field;
import io.pollux.http.internal.ResponseHead;
import io.pollux.http.internal.stream.BodyBuffer;
import io.pollux.http.internal.stream.BodyPump;
import io.pollux.http.internal.stream.BodySource;
import io.pollux.http.internal.stream.FeederJobs;
import io.pollux.http.internal.stream.ServerStream;
import io.pollux.scheduler.internal.RequestCounters;
import org.jspecify.annotations.Nullable;

/**
 * Writes the response of one {@link ServerExchange}: in one piece, through a pump, or as the head
 * after which another protocol has the connection. {@code method} is always the request's.
 */
final class Responder {
  private final ServerExchange exchange;
  private final ServerStream stream;
  private final RequestCounters counters;
  private @Nullable BodyPump pump;
  private int status;

  Responder(ServerExchange exchange, ServerStream stream, RequestCounters counters) {
    this.exchange = exchange;
    this.stream = stream;
    this.counters = counters;
  }

  boolean hasBegun() {
    return status != 0;
  }

  /** Returns zero until a response has begun. */
  int status() {
    return status;
  }

  void respond(Response response, String method) {
    if (response.successor != null) {
      handOver(response, method, response.successor);
    } else if (!response.sendsBodyTo(method) || response.body().inline() != null) {
      counters.countReply();
      send(response, method);
    } else {
      pump(response, method);
    }
  }

  /** Sends a response whose body is small, or is left out, and does not count it as a reply. */
  void send(Response response, String method) {
    begin(response);
    byte[] body = response.sendsBodyTo(method) ? response.body().inline() : null;
    stream.writeWhole(response.headFor(method), body);
    response.body().close();
  }

  private void begin(Response response) {
    status = response.status();
    exchange.cancelDeadline();
  }

  private void pump(Response response, String method) {
    BodySource source;
    try {
      source = response.body().source();
    } catch (IllegalStateException usedBefore) {
      exchange.onHandlerFailed(usedBefore);
      return;
    }
    counters.countReply();
    begin(response);
    FeederJobs jobs =
        source instanceof BodyBuffer buffer
            ? new FeederJobs(exchange.scheduler().communicator(), buffer)
            : null;
    BodyPump started = new BodyPump(stream, source, exchange);
    pump = started;
    if (status < 300) {
      stream.sendContinue(); // the body's producer may read the request's later
    }
    started.countArray();
    ResponseHead head = response.headFor(method);
    if (jobs == null) {
      startBody(head);
    } else {
      jobs.whenHeadIsDue(stream.context(), () -> startBody(head));
    }
  }

  private void startBody(ResponseHead head) {
    BodyPump waiting = pump;
    if (waiting != null) {
      stream.writeHead(head);
      waiting.start();
    }
  }

  private void handOver(Response response, String method, HandlerFactory next) {
    response.body().close();
    String protocol = requireNonNullElse(response.header(Field.UPGRADE.title), "");
    if (response.status() != 101 && !method.equals("CONNECT")) {
      exchange.onHandlerFailed(new IllegalStateException("only a CONNECT can be given a tunnel"));
    } else if (response.status() == 101 && !stream.offersUpgrade(protocol)) {
      respond(Response.error(426, null).withHeader(Field.UPGRADE.title, protocol), method);
    } else if (exchange.isUploading()) {
      String why = "an upgrade cannot come before the end of the request's body";
      respond(Response.error(400, why), method);
    } else {
      counters.countReply();
      begin(response);
      stream.handOver(response.headFor(method), next);
    }
  }

  void onWritable() {
    if (pump != null) {
      pump.move();
    }
  }

  void stop() {
    if (pump != null) {
      pump.stop();
      pump = null;
    }
  }
}

package io.pollux.http.internal.routing;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pollux.core.EventLoop;
import io.pollux.http.Attribute;
import io.pollux.http.HttpException;
import io.pollux.http.HttpHandler;
import io.pollux.http.Request;
import io.pollux.http.RouteLimits;
import io.pollux.http.internal.BadMessage;
import io.pollux.http.internal.Limits;
import io.pollux.http.internal.RequestLimits;
import io.pollux.http.internal.body.RealBody;
import io.pollux.http.internal.body.WholeBody;
import io.pollux.http.internal.message.Exchange;
import io.pollux.http.internal.message.RealRequest;
import java.io.IOException;

/** The implementation of {@link RouteLimits}, and how they combine and take hold. */
public final class RealRouteLimits extends RouteLimits {
  public static final long NOT_SET = -1;

  public static final RealRouteLimits NONE = unset(false);

  public static final RealRouteLimits STREAMING = unset(true);

  /** For a request that is going to be refused, so that its body need not be read first. */
  public static final RealRouteLimits UNWANTED_BODY = unset(true);

  /** The limits of the handlers that a request has passed through. */
  private static final Attribute<RealRouteLimits> AROUND = new Attribute<>("limits");

  public final boolean streamsBody;
  private final long maxBodyBytes;
  private final long receiveNanos;
  private final long progressNanos;
  private final long handlerNanos;

  public RealRouteLimits(
      boolean streamsBody,
      long maxBodyBytes,
      long receiveNanos,
      long progressNanos,
      long handlerNanos) {
    this.streamsBody = streamsBody;
    this.maxBodyBytes = maxBodyBytes;
    this.receiveNanos = receiveNanos;
    this.progressNanos = progressNanos;
    this.handlerNanos = handlerNanos;
  }

  private static RealRouteLimits unset(boolean streamsBody) {
    return new RealRouteLimits(streamsBody, NOT_SET, NOT_SET, NOT_SET, NOT_SET);
  }

  /** Returns the limits that a handler gives a request. */
  public static RealRouteLimits of(HttpHandler handler, Request head) {
    return (RealRouteLimits) handler.limitsFor(head);
  }

  public RealRouteLimits over(RealRouteLimits outer) {
    if (equals(NONE) || outer.equals(NONE)) {
      return equals(NONE) ? outer : this;
    }
    return new RealRouteLimits(
        streamsBody || outer.streamsBody,
        or(maxBodyBytes, outer.maxBodyBytes),
        or(receiveNanos, outer.receiveNanos),
        or(progressNanos, outer.progressNanos),
        or(handlerNanos, outer.handlerNanos));
  }

  public RequestLimits over(RequestLimits outer) {
    if (equals(NONE)) {
      return outer;
    }
    return new RequestLimits(
        streamsBody || outer.streamsBody(),
        (int) Math.min(Limits.WHOLE_BYTES_MAX, or(maxBodyBytes, outer.maxBodyBytes())),
        or(maxBodyBytes, outer.maxStreamBytes()),
        or(receiveNanos, outer.receiveNanos()),
        or(progressNanos, outer.progressNanos()),
        or(handlerNanos, outer.handlerNanos()));
  }

  /**
   * Applies them to a request that is being handled already.
   *
   * @throws HttpException with 413 if its body is known to be too long
   */
  void enforceOn(Request request) {
    if (maxBodyBytes != NOT_SET && !((RealBody) request.body()).limitTo(maxBodyBytes)) {
      throw new HttpException(413, requireNonNull(BadMessage.tooLarge(maxBodyBytes).getMessage()));
    }
    Exchange exchange = RealRequest.exchangeOf(request);
    if (exchange != null && (handlerNanos != NOT_SET || progressNanos != NOT_SET)) {
      exchange.changeTimeouts(this::over);
    }
  }

  /** Returns the request for a handler that stands inside these limits. */
  Request around(Request request) {
    return request.withAttribute(AROUND, over(requireNonNullElse(request.attribute(AROUND), NONE)));
  }

  /**
   * Returns a request as the server would have given it to {@code handler}. If a filter has changed
   * its target, the server has read it under the limits of some other route.
   */
  public static Request settle(Request request, HttpHandler handler) throws IOException {
    Exchange exchange = RealRequest.exchangeOf(request);
    RequestLimits servers = exchange == null ? null : exchange.replacedLimits();
    if (servers == null
        || requireNonNull(exchange).receivedTarget().equals(request.prefix() + request.target())) {
      return request;
    }
    RealBody body = (RealBody) request.body();
    RequestLimits due =
        of(handler, body.length() == 0 ? request : request.withBody(WholeBody.AWAITED))
            .over(requireNonNullElse(request.attribute(AROUND), NONE))
            .over(servers);
    long maxBytes = due.streamsBody() ? due.maxStreamBytes() : due.maxBodyBytes();
    new RealRouteLimits(false, maxBytes, NOT_SET, due.progressNanos(), due.handlerNanos())
        .enforceOn(request);
    return due.streamsBody() || body.isRepeatable() || EventLoop.inCallback()
        ? request
        : request.withBody(new WholeBody(body.bytes(), body.trailers(), false));
  }

  private static long or(long own, long outer) {
    return own == NOT_SET ? outer : own;
  }
}

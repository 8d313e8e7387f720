package io.pollux.http;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pollux.core.EventLoop;
import io.pollux.http.internal.BadMessage;
import io.pollux.http.internal.Limits;
import io.pollux.http.internal.RequestLimits;
import io.pollux.scheduler.internal.Checks;
import io.pollux.scheduler.internal.Durations;
import java.io.IOException;
import java.time.Duration;

/**
 * Limits for the requests of one handler, in place of its server's, and whether their bodies are
 * streamed. What is not set stays as the server, or a router around the handler, has it. Immutable.
 *
 * @see HttpHandler#limitedBy
 */
public final class RouteLimits {
  private static final long NOT_SET = -1;

  static final RouteLimits NONE = builder().build();
  static final RouteLimits STREAMING = builder().streamBody().build();

  /** For a request that is going to be refused, so that its body need not be read first. */
  static final RouteLimits UNWANTED_BODY = builder().streamBody().build();

  /** The limits of the handlers that a request has passed through. */
  private static final Attribute<RouteLimits> AROUND = new Attribute<>("limits");

  final boolean streamsBody;

  private final long maxBodyBytes;
  private final long receiveNanos;
  private final long progressNanos;
  private final long handlerNanos;

  private RouteLimits(Builder builder) {
    streamsBody = builder.streamsBody;
    maxBodyBytes = builder.maxBodyBytes;
    receiveNanos = builder.receiveNanos;
    progressNanos = builder.progressNanos;
    handlerNanos = builder.handlerNanos;
  }

  /** Returns a builder with nothing set. */
  public static Builder builder() {
    return new Builder();
  }

  RouteLimits over(RouteLimits outer) {
    if (equals(NONE) || outer.equals(NONE)) {
      return equals(NONE) ? outer : this;
    }
    Builder both = builder();
    both.streamsBody = streamsBody || outer.streamsBody;
    both.maxBodyBytes = or(maxBodyBytes, outer.maxBodyBytes);
    both.receiveNanos = or(receiveNanos, outer.receiveNanos);
    both.progressNanos = or(progressNanos, outer.progressNanos);
    both.handlerNanos = or(handlerNanos, outer.handlerNanos);
    return both.build();
  }

  RequestLimits over(RequestLimits outer) {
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
    if (maxBodyBytes != NOT_SET && !request.body().limitTo(maxBodyBytes)) {
      throw new HttpException(413, requireNonNull(BadMessage.tooLarge(maxBodyBytes).getMessage()));
    }
    ServerExchange exchange = request.exchange();
    if (exchange != null && (handlerNanos != NOT_SET || progressNanos != NOT_SET)) {
      exchange.changeTimeouts(this);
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
  static Request settle(Request request, HttpHandler handler) throws IOException {
    ServerExchange exchange = request.exchange();
    RequestLimits servers = exchange == null ? null : exchange.replacedLimits();
    if (servers == null
        || requireNonNull(exchange).receivedTarget().equals(request.prefix() + request.target())) {
      return request;
    }
    Body body = request.body();
    RequestLimits due =
        handler
            .limitsFor(body.length() == 0 ? request : request.withBody(WholeBody.AWAITED))
            .over(requireNonNullElse(request.attribute(AROUND), NONE))
            .over(servers);
    Builder all = builder();
    all.maxBodyBytes = due.streamsBody() ? due.maxStreamBytes() : due.maxBodyBytes();
    all.progressNanos = due.progressNanos();
    all.handlerNanos = due.handlerNanos();
    all.build().enforceOn(request);
    return due.streamsBody() || body.isRepeatable() || EventLoop.inCallback()
        ? request
        : request.withBody(new WholeBody(body.bytes(), body.trailers(), false));
  }

  private static long or(long own, long outer) {
    return own == NOT_SET ? outer : own;
  }

  /** Builds {@link RouteLimits}. For one thread at a time. */
  public static final class Builder {
    private boolean streamsBody;
    private long maxBodyBytes = NOT_SET;
    private long receiveNanos = NOT_SET;
    private long progressNanos = NOT_SET;
    private long handlerNanos = NOT_SET;

    private Builder() {}

    /**
     * Has the handler called as soon as the head of a request has arrived, with the body as a
     * stream of any length. By default the body is read whole first.
     */
    public Builder streamBody() {
      streamsBody = true;
      return this;
    }

    /** Sets the longest body. Unlike the server's limit, it holds for a streamed one too. */
    public Builder maxBodyBytes(long bytes) {
      maxBodyBytes = Checks.atLeast(0, bytes, "maxBodyBytes");
      return this;
    }

    /** See {@link HttpServer.Builder#receiveTimeout}. The head must come within the server's. */
    public Builder receiveTimeout(Duration timeout) {
      receiveNanos = Durations.positiveNanos(timeout, "receiveTimeout");
      return this;
    }

    /** Sets how long a streamed request's body may stand still before it gets 408. */
    public Builder progressTimeout(Duration timeout) {
      progressNanos = Durations.positiveNanos(timeout, "progressTimeout");
      return this;
    }

    /** See {@link HttpServer.Builder#handlerTimeout}. */
    public Builder handlerTimeout(Duration timeout) {
      handlerNanos = Durations.positiveNanos(timeout, "handlerTimeout");
      return this;
    }

    /** Returns the limits. */
    public RouteLimits build() {
      return new RouteLimits(this);
    }
  }
}

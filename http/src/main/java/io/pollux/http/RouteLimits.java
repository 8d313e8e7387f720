package io.pollux.http;

import io.pollux.http.internal.Limits;
import io.pollux.http.internal.RequestLimits;
import io.pollux.scheduler.internal.Checks;
import io.pollux.scheduler.internal.Durations;
import java.time.Duration;

/**
 * Limits for the requests of one handler, in place of its server's. What is not set stays as the
 * server, or a router around the handler, has it. Immutable.
 *
 * @see HttpHandler#limitedBy
 */
public final class RouteLimits {
  private static final long NOT_SET = -1;

  private final long maxBodyBytes;
  private final long receiveNanos;
  private final long progressNanos;
  private final long handlerNanos;

  private RouteLimits(Builder builder) {
    maxBodyBytes = builder.maxBodyBytes;
    receiveNanos = builder.receiveNanos;
    progressNanos = builder.progressNanos;
    handlerNanos = builder.handlerNanos;
  }

  /** Returns a builder with nothing set. */
  public static Builder builder() {
    return new Builder();
  }

  RequestLimits over(RequestLimits outer) {
    return new RequestLimits(
        (int) Math.min(Limits.WHOLE_BYTES_MAX, or(maxBodyBytes, outer.maxBodyBytes())),
        or(maxBodyBytes, outer.maxStreamBytes()),
        or(receiveNanos, outer.receiveNanos()),
        or(progressNanos, outer.progressNanos()),
        or(handlerNanos, outer.handlerNanos()));
  }

  private static long or(long own, long outer) {
    return own == NOT_SET ? outer : own;
  }

  /** Builds {@link RouteLimits}. For one thread at a time. */
  public static final class Builder {
    private long maxBodyBytes = NOT_SET;
    private long receiveNanos = NOT_SET;
    private long progressNanos = NOT_SET;
    private long handlerNanos = NOT_SET;

    private Builder() {}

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

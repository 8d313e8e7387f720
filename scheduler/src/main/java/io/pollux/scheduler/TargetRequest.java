package io.pollux.scheduler;

import io.pollux.scheduler.internal.pool.Pool;
import io.pollux.scheduler.internal.pool.PoolRequest;
import io.pollux.scheduler.internal.pool.RequestFailure;

/**
 * What a {@link Target} asks of its pool: a reply, or a lease.
 *
 * @param <R> its result
 */
abstract class TargetRequest<In, Out, R> extends PoolRequest<CodecClientHandler<In, Out>, R> {
  TargetRequest(Pool<CodecClientHandler<In, Out>> pool, long timeoutNanos) {
    super(pool, timeoutNanos);
  }

  static RequestException exceptionOf(RequestFailure failure) {
    return new RequestException(
        failure.target(),
        Phase.valueOf(failure.phase().name()),
        failure.timeout(),
        failure.why(),
        failure.cause());
  }

  @Override
  protected final Throwable toException(RequestFailure failure) {
    return exceptionOf(failure);
  }
}

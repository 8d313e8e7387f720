package io.pollux.scheduler;

import io.pollux.scheduler.internal.pool.Pool;
import io.pollux.scheduler.internal.pool.PoolRequest;

/**
 * What a {@link Target} asks of its pool: a reply, or a lease.
 *
 * @param <R> its result
 */
abstract class TargetRequest<In, Out, R> extends PoolRequest<CodecClientHandler<In, Out>, R> {
  TargetRequest(Pool<CodecClientHandler<In, Out>> pool, long timeoutNanos) {
    super(pool, timeoutNanos);
  }
}

package io.pollux.scheduler.internal.target;

import io.pollux.scheduler.internal.pool.Pool;
import io.pollux.scheduler.internal.pool.PoolRequest;

/**
 * A request to a target's pool: for a reply, a pin or a lease.
 *
 * @param <R> its result
 */
public abstract class TargetRequest<In, Out, R>
    extends PoolRequest<CodecClientHandler<In, Out>, R> {
  TargetRequest(Pool<CodecClientHandler<In, Out>> pool, long timeoutNanos) {
    super(pool, timeoutNanos);
  }
}

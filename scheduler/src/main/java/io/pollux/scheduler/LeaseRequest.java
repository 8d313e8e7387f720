package io.pollux.scheduler;

import io.pollux.core.HandlerFactory;
import io.pollux.scheduler.internal.pool.Pool;
import io.pollux.scheduler.internal.pool.PooledConnection;

/** A wish for a {@link Lease}. */
final class LeaseRequest<In, Out> extends TargetRequest<In, Out, Lease> {
  final HandlerFactory handlers;

  LeaseRequest(Pool<CodecClientHandler<In, Out>> pool, HandlerFactory handlers, long timeoutNanos) {
    super(pool, timeoutNanos);
    this.handlers = handlers;
  }

  @Override
  protected boolean isExclusive() {
    return true;
  }

  @Override
  protected void send(PooledConnection<CodecClientHandler<In, Out>> on) {
    on.handler().lender.lend(this);
  }

  @Override
  protected boolean isWritten(PooledConnection<CodecClientHandler<In, Out>> on) {
    return false;
  }

  @Override
  protected void abandon(PooledConnection<CodecClientHandler<In, Out>> on, boolean late) {
    cancelDeadline();
  }
}

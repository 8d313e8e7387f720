package io.pollux.scheduler.internal.target;

import io.pollux.core.HandlerFactory;
import io.pollux.scheduler.Lease;
import io.pollux.scheduler.internal.pool.Pool;
import io.pollux.scheduler.internal.pool.PooledConnection;

/** A request for a {@link Lease}. */
public final class LeaseRequest<In, Out> extends ExclusiveRequest<In, Out, Lease> {
  private final HandlerFactory handlers;

  public LeaseRequest(
      Pool<CodecClientHandler<In, Out>> pool, HandlerFactory handlers, long timeoutNanos) {
    super(pool, timeoutNanos);
    this.handlers = handlers;
  }

  @Override
  void take(PooledConnection<CodecClientHandler<In, Out>> on) {
    Lease lease = on.handler().lender.lendTo(this, _ -> handlers);
    if (lease != null && on.pool.isClosed()) {
      on.handler().lender.drain();
    }
    if (lease != null && !succeed(lease, lease::close)) {
      lease.close(); // its factory may have written something
    }
  }
}

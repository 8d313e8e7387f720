package io.pollux.scheduler;

import static java.util.Objects.requireNonNull;

import io.pollux.core.HandlerFactory;

/** A wish for a {@link Lease}. */
final class LeaseClaim<In, Out> extends Claim<In, Out, Lease> {
  final HandlerFactory handlers;

  LeaseClaim(Pool<In, Out> pool, HandlerFactory handlers, long timeoutNanos) {
    super(pool, timeoutNanos);
    this.handlers = requireNonNull(handlers, "handlers");
  }

  @Override
  boolean isExclusive() {
    return true;
  }

  @Override
  public void run() {
    requireNonNull(link).lend(this);
  }
}

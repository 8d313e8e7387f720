package io.pollux.scheduler;

import static java.util.Objects.requireNonNull;

/** A request on its way to its reply. */
final class Call<In, Out> extends Claim<In, Out, In> {
  final Out request;

  /** How many bytes its connection had been given once it was written; zero until then. */
  volatile long endOffset;

  int id;

  Call(Pool<In, Out> pool, Out request, long timeoutNanos) {
    super(pool, timeoutNanos);
    this.request = requireNonNull(request, "request");
  }

  @Override
  boolean isExclusive() {
    return false;
  }

  @Override
  public void run() {
    requireNonNull(link).exchange().send(this);
  }
}

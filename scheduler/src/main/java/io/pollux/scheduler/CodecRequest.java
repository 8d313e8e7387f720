package io.pollux.scheduler;

import io.pollux.scheduler.internal.pool.Pool;
import io.pollux.scheduler.internal.pool.PooledConnection;

/** A message on its way to its reply. */
final class CodecRequest<In, Out> extends TargetRequest<In, Out, In> {
  final Out message;

  /** How many bytes its connection had been given once it was written; zero until then. */
  volatile long endOffset;

  int id;

  CodecRequest(Pool<CodecClientHandler<In, Out>> pool, Out message, long timeoutNanos) {
    super(pool, timeoutNanos);
    this.message = message;
  }

  @Override
  protected void send(PooledConnection<CodecClientHandler<In, Out>> on) {
    on.handler().send(this);
  }

  @Override
  protected boolean isWritten(PooledConnection<CodecClientHandler<In, Out>> on) {
    return endOffset > 0 && on.handler().sentBytes() >= endOffset;
  }

  @Override
  protected void abandon(PooledConnection<CodecClientHandler<In, Out>> on, boolean late) {
    on.handler().abandon(this, late);
  }
}

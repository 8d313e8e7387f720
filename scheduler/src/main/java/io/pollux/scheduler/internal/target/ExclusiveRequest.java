package io.pollux.scheduler.internal.target;

import io.pollux.scheduler.Phase;
import io.pollux.scheduler.internal.pool.Pool;
import io.pollux.scheduler.internal.pool.PooledConnection;
import java.net.SocketException;

/** A request for a whole connection, on which nothing of an earlier request can still arrive. */
abstract class ExclusiveRequest<In, Out, R> extends TargetRequest<In, Out, R> {
  ExclusiveRequest(Pool<CodecClientHandler<In, Out>> pool, long timeoutNanos) {
    super(pool, timeoutNanos);
  }

  abstract void take(PooledConnection<CodecClientHandler<In, Out>> on);

  @Override
  protected final boolean isExclusive() {
    return true;
  }

  @Override
  protected final void send(PooledConnection<CodecClientHandler<In, Out>> on) {
    if (hasEnded() || !on.isUsable()) {
      on.turnAway(this);
    } else if (on.handler().isQuiet()) {
      take(on);
    } else {
      on.retire();
      on.release(this);
      onLost(
          Phase.QUEUE,
          new SocketException("the connection was not quiet enough to lend"),
          true,
          true);
    }
  }

  @Override
  protected final boolean isWritten(PooledConnection<CodecClientHandler<In, Out>> on) {
    return false;
  }

  @Override
  protected final void abandon(PooledConnection<CodecClientHandler<In, Out>> on, boolean late) {
    cancelDeadline();
  }
}

package io.pollux.scheduler;

import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.HandlerFactory;
import io.pollux.scheduler.internal.RequestPhase;
import io.pollux.scheduler.internal.pool.PooledConnection;
import java.net.SocketException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Lends one pooled connection whole, and takes it back. It lives on the connection's loop. */
final class Lender<In, Out> {
  private final PooledConnection<CodecClientHandler<In, Out>> pooled;
  private @Nullable TargetRequest<In, Out, ?> lessee;

  Lender(PooledConnection<CodecClientHandler<In, Out>> pooled) {
    this.pooled = pooled;
  }

  void lend(LeaseRequest<In, Out> request) {
    if (request.hasEnded() || !pooled.isUsable()) {
      pooled.turnAway(request);
      return;
    }
    if (!pooled.handler().isQuiet()) {
      pooled.retire();
      pooled.release(request);
      request.onLost(
          RequestPhase.QUEUE,
          new SocketException("the connection was not quiet enough to lend"),
          true,
          true);
      return;
    }
    Lease lease = lendTo(request, _ -> request.handlers);
    if (lease != null && pooled.pool.isClosed()) {
      drain();
    }
    if (lease != null && !request.succeed(lease, lease::close)) {
      lease.close(); // its factory may have written something
    }
  }

  /** The request keeps its place until the lease is over. Returns null if it has failed instead. */
  @Nullable Lease lendTo(
      TargetRequest<In, Out, ?> request, Function<Lease, HandlerFactory> handlers) {
    Connection lent = pooled.connection();
    Lease lease = new Lease(lent, () -> pooled.context.run(this::takeBack));
    lessee = request;
    try {
      ConnectionHandler handler = handlers.apply(lease).open(lent);
      if (request.equals(lessee)) { // else it has been released already
        lent.setHandler(handler);
      }
      return lease;
    } catch (Throwable thrown) {
      lent.abort();
      request.fail(RequestPhase.SEND, "the lease's handler could not be made", thrown);
      return null;
    }
  }

  private void takeBack() {
    Connection lent = pooled.connection();
    if (lent.isWritable() && !pooled.handler().isSending()) {
      lent.setHandler(pooled.handler());
      lent.resume();
      end();
    } else {
      lent.close();
    }
  }

  void end() {
    TargetRequest<In, Out, ?> request = lessee;
    if (request != null) {
      lessee = null;
      pooled.release(request);
    }
  }

  void drain() {
    if (lessee != null) {
      pooled.connection().drain();
    }
  }
}

package io.pollux.scheduler.internal.target;

import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.HandlerFactory;
import io.pollux.scheduler.Lease;
import io.pollux.scheduler.Phase;
import io.pollux.scheduler.internal.pool.PooledConnection;
import java.net.ProtocolException;
import java.net.SocketException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The keeper of one pooled connection's lease or pin. It lives on the connection's loop. */
final class Lender<In, Out> {
  private final PooledConnection<CodecClientHandler<In, Out>> pooled;
  private @Nullable TargetRequest<In, Out, ?> lessee;
  private @Nullable Pin<In, Out> pinned;

  Lender(PooledConnection<CodecClientHandler<In, Out>> pooled) {
    this.pooled = pooled;
  }

  /** The request keeps its place until the lease is over. Returns null if it has failed instead. */
  @Nullable Lease lendTo(
      TargetRequest<In, Out, ?> request, Function<Lease, HandlerFactory> handlers) {
    Connection lent = pooled.connection();
    Lease lease = new PoolLease(lent, () -> pooled.context.run(this::takeBack));
    lessee = request;
    try {
      ConnectionHandler handler = handlers.apply(lease).open(lent);
      if (request.equals(lessee)) { // else it has been released already
        lent.setHandler(handler);
      }
      return lease;
    } catch (Throwable thrown) {
      lent.abort();
      request.fail(Phase.SEND, "the lease's handler could not be made", thrown);
      return null;
    }
  }

  /**
   * Ends a request with a reply that goes on as a stream, and lends the connection to its reader.
   */
  void lendForRest(CodecRequest<In, Out> call, In reply, Function<Lease, ConnectionHandler> rest) {
    if (call.pin != null) {
      pooled.fail(
          new ProtocolException(
              "a reply that goes on as a stream needs a connection that is not pinned"));
      call.onLost(Phase.REPLY, pooled.cause(), false, false);
      return;
    }
    pooled.noteWorked();
    Lease lease = lendTo(call, lent -> _ -> rest.apply(lent));
    if (lease != null && !call.succeed(reply, lease::close)) {
      lease.close();
    }
  }

  private void takeBack() {
    Connection lent = pooled.connection();
    if (lent.isWritable() && !pooled.handler().streams.isSending()) {
      lent.setHandler(pooled.handler());
      lent.resume();
      end();
    } else {
      lent.close();
    }
  }

  /** The request keeps its place until the pin is over. */
  void pin(PinRequest<In, Out> request, Pin<In, Out> pin) {
    lessee = request;
    pinned = pin;
    if (pooled.pool.isClosed()) {
      drain();
    }
  }

  void unpin(Pin<In, Out> pin, boolean clean) {
    if (!pin.equals(pinned)) {
      return;
    }
    if (clean && pin.onPush == null) {
      pinned = null;
      end();
    } else {
      pooled.close(new SocketException("the pinned connection was closed"));
    }
  }

  void noteHeard() {
    if (pinned != null) {
      pinned.heardNanos = System.nanoTime();
    }
  }

  Consumer<? super In> listenerOr(Consumer<? super In> ofTarget) {
    return pinned == null || pinned.onPush == null ? ofTarget : pinned.onPush;
  }

  void end() {
    if (pinned != null) {
      pinned.lost.complete(pooled.cause());
      pinned = null;
    }
    TargetRequest<In, Out, ?> request = lessee;
    if (request != null) {
      lessee = null;
      pooled.release(request);
    }
  }

  /** A transaction may finish, but a subscription never would. */
  void endSubscription() {
    if (pinned != null && pinned.onPush != null) {
      pinned.close();
    }
  }

  void drain() {
    endSubscription();
    if (lessee != null && pinned == null) {
      pooled.connection().drain();
    }
  }
}

package io.pollux.scheduler.internal.pool;

import io.pollux.core.ConnectionHandler;
import io.pollux.core.internal.control.Alpn;
import org.jspecify.annotations.Nullable;

/** The protocol's part of a {@link PooledConnection}. It lives on the connection's loop. */
public interface PooledHandler extends ConnectionHandler {
  /** Returns what to offer in a TLS handshake, if anything. */
  default @Nullable Alpn alpn() {
    return null;
  }

  /** Says what has to be said before the first request, and runs {@code then} if that works. */
  default void logIn(Runnable then) {
    then.run();
  }

  /** From now on it is given requests. */
  default void onReady() {}

  /** Its pool has been closed, and waits for the requests that it has. */
  default void onPoolClosed() {}

  /** It has no request left, and is about to be closed. */
  default void onRetired() {}

  /**
   * The connection is of no more use, and every request that it has must leave it now, the oldest
   * first. This may be called again.
   */
  void onLost();
}

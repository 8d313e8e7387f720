package io.pollux.scheduler.internal.pool;

import io.pollux.core.ConnectionHandler;

/** The protocol's part of a {@link PooledConnection}. It lives on the connection's loop. */
public interface PooledHandler extends ConnectionHandler {
  /** Says what has to be said before the first request, and runs {@code then} if that works. */
  default void logIn(Runnable then) {
    then.run();
  }

  /** From now on it is given requests. */
  default void onReady() {}

  /** Its pool has been closed, and waits for the requests that it has. */
  default void onPoolClosed() {}

  /**
   * The connection is of no more use, and every request that it has must leave it now, the oldest
   * first. This may be called again.
   */
  void onLost();
}

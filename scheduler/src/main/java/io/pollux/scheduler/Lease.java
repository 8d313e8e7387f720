package io.pollux.scheduler;

import io.pollux.core.Connection;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * One of a target's connections, lent whole: for a stream, a transaction or a subscription. It
 * keeps its place in the pool until it is released, or its connection ends.
 *
 * @see Target#lease
 */
public final class Lease implements AutoCloseable {
  private final Connection connection;
  private final Runnable giveBack;
  private final AtomicBoolean over = new AtomicBoolean();

  Lease(Connection connection, Runnable giveBack) {
    this.connection = connection;
    this.giveBack = giveBack;
  }

  /** Returns the connection, which must not be used once this lease is over. */
  public Connection connection() {
    return connection;
  }

  /** Gives the connection back for other requests. No reply may be outstanding on it. */
  public void release() {
    if (over.compareAndSet(false, true)) {
      giveBack.run();
    }
  }

  /** Closes the connection, unless it has been {@linkplain #release released}. */
  @Override
  public void close() {
    if (over.compareAndSet(false, true)) {
      connection.close();
    }
  }
}

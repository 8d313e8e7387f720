package io.pollux.scheduler;

import io.pollux.core.Connection;
import io.pollux.scheduler.internal.target.PoolLease;

/**
 * One of a target's connections, lent whole: for a stream, a transaction or a subscription. It
 * keeps its place in the pool until it is released, or its connection ends.
 *
 * @see Target#lease
 */
public abstract sealed class Lease implements AutoCloseable permits PoolLease {
  /** For Pollux's own subclass. */
  protected Lease() {}

  /** Returns the connection, which must not be used once this lease is over. */
  public abstract Connection connection();

  /** Gives the connection back for other requests. No reply may be outstanding on it. */
  public abstract void release();

  /** Closes the connection, unless it has been {@linkplain #release released}. */
  @Override
  public abstract void close();
}

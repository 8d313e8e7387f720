package io.pollux.scheduler.internal.target;

import io.pollux.core.Connection;
import io.pollux.scheduler.Lease;
import java.util.concurrent.atomic.AtomicBoolean;

/** The one implementation of {@link Lease}. */
public final class PoolLease extends Lease {
  private final Connection connection;
  private final Runnable giveBack;
  private final AtomicBoolean over = new AtomicBoolean();

  PoolLease(Connection connection, Runnable giveBack) {
    this.connection = connection;
    this.giveBack = giveBack;
  }

  @Override
  public Connection connection() {
    return connection;
  }

  @Override
  public void release() {
    if (over.compareAndSet(false, true)) {
      giveBack.run();
    }
  }

  @Override
  public void close() {
    if (over.compareAndSet(false, true)) {
      connection.close();
    }
  }
}

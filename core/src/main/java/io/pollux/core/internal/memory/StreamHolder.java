package io.pollux.core.internal.memory;

import io.pollux.core.internal.control.StreamAccount;
import java.io.IOException;
import java.util.function.Consumer;

/** One stream of a connection that carries many. */
public final class StreamHolder extends Holder implements StreamAccount {
  private final Holder connection;
  private final Consumer<IOException> onEvicted;
  private boolean evicted;

  /** {@code onEvicted} runs on the loop, and never inside another callback. */
  public StreamHolder(Holder connection, Consumer<IOException> onEvicted) {
    super(connection.budget);
    this.connection = connection;
    this.onEvicted = onEvicted;
  }

  @Override
  public void update(Awaits now, long movedBytes) {
    update(0, 0, 0, now, movedBytes);
  }

  @Override
  protected void refresh(long nowNanos) {
    if (isUnread()) {
      excuse(nowNanos);
    }
  }

  /**
   * A peer takes its streams in whatever order it likes, so one that is quiet on a connection that
   * moves has not stopped. Only a stream that it gives no credit for long has.
   */
  @Override
  boolean hasStalled(long nowNanos) {
    if (!super.hasStalled(nowNanos)) {
      return false;
    }
    long stillNanos;
    boolean steady;
    synchronized (connection) {
      stillNanos = connection.progress.stillNanos(nowNanos);
      steady = connection.progress.isSteady();
    }
    synchronized (this) {
      boolean waitsOnTcp = steady && awaits() == Awaits.CONNECTION;
      return stillNanos
              >= (waitsOnTcp ? Progress.STEADY_STALL_NANOS : progress.patienceNanos(false))
          || (awaits() == Awaits.READER
              && progress.quietNanos(nowNanos) >= Progress.STEADY_STALL_NANOS);
    }
  }

  @Override
  protected Object inputLane() {
    return connection.inputLane();
  }

  @Override
  protected long maxWaitNanos() {
    return connection.maxWaitNanos();
  }

  @Override
  protected boolean isUnread() {
    return connection.isUnread();
  }

  @Override
  protected boolean hasEnded() {
    return evicted || isClosed() || connection.hasEnded();
  }

  @Override
  protected void end(IOException cause) {
    evicted = true;
    budget.loop.immediates.add(() -> onEvicted.accept(cause));
  }

  @Override
  public String toString() {
    return "a stream of the " + connection;
  }
}

package io.pollux.scheduler.internal.target;

import io.pollux.scheduler.PinnedConnection;
import io.pollux.scheduler.internal.pool.Pool;
import io.pollux.scheduler.internal.pool.PooledConnection;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A request for a {@link PinnedConnection}. */
public final class PinRequest<In, Out>
    extends ExclusiveRequest<In, Out, PinnedConnection<In, Out>> {
  private final @Nullable Consumer<? super In> onPush;

  public PinRequest(
      Pool<CodecClientHandler<In, Out>> pool,
      long timeoutNanos,
      @Nullable Consumer<? super In> onPush) {
    super(pool, timeoutNanos);
    this.onPush = onPush;
  }

  @Override
  void take(PooledConnection<CodecClientHandler<In, Out>> on) {
    Pin<In, Out> pinned = new Pin<>(on, onPush);
    on.handler().lender.pin(this, pinned);
    if (!succeed(pinned, pinned::release)) {
      pinned.release();
    }
  }
}

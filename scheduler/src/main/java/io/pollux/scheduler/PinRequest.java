package io.pollux.scheduler;

import io.pollux.scheduler.internal.pool.Pool;
import io.pollux.scheduler.internal.pool.PooledConnection;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A wish for a {@link PinnedConnection}. */
final class PinRequest<In, Out> extends ExclusiveRequest<In, Out, PinnedConnection<In, Out>> {
  private final @Nullable Consumer<? super In> onPush;

  PinRequest(
      Pool<CodecClientHandler<In, Out>> pool,
      long timeoutNanos,
      @Nullable Consumer<? super In> onPush) {
    super(pool, timeoutNanos);
    this.onPush = onPush;
  }

  @Override
  void take(PooledConnection<CodecClientHandler<In, Out>> on) {
    PinnedConnection<In, Out> pinned = new PinnedConnection<>(on, onPush);
    on.handler().lender.pin(this, pinned);
    if (!succeed(pinned, pinned::release)) {
      pinned.release();
    }
  }
}

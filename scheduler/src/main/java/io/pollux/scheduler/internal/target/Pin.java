package io.pollux.scheduler.internal.target;

import io.pollux.core.internal.control.Durations;
import io.pollux.scheduler.PinnedConnection;
import io.pollux.scheduler.internal.Messages;
import io.pollux.scheduler.internal.pool.PooledConnection;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The one implementation of {@link PinnedConnection}. Every method is for any thread. */
public final class Pin<In, Out> extends PinnedConnection<In, Out> {
  final PooledConnection<CodecClientHandler<In, Out>> pooled;

  /** Who hears pushes in place of the target's listener, for a subscription. */
  final @Nullable Consumer<? super In> onPush;

  /** Gives the reason when the connection is lost. */
  public final CompletableFuture<Throwable> lost = new CompletableFuture<>();

  public volatile long heardNanos = System.nanoTime();

  /**
   * How many requests have been made and have not had their reply, which a failed one never has.
   */
  final AtomicInteger unanswered = new AtomicInteger();

  private boolean over;

  Pin(PooledConnection<CodecClientHandler<In, Out>> pooled, @Nullable Consumer<? super In> onPush) {
    this.pooled = pooled;
    this.onPush = onPush;
  }

  @Override
  public CompletableFuture<In> request(Out request) {
    return start(request, pooled.pool.settings.requestNanos(), false);
  }

  @Override
  public CompletableFuture<In> request(Out request, Duration timeout) {
    return start(request, Math.max(1, Durations.nanos(timeout)), false);
  }

  @Override
  public CompletableFuture<Void> send(Out message) {
    return start(message, pooled.pool.settings.requestNanos(), true).thenAccept(_ -> {});
  }

  private synchronized CompletableFuture<In> start(Out request, long nanos, boolean oneWay) {
    if (over) {
      throw new IllegalStateException("the connection has been released or closed");
    }
    CodecRequest<In, Out> call =
        new CodecRequest<>(pooled.pool, Messages.take(request), nanos, oneWay, this);
    unanswered.incrementAndGet();
    return call.startOn(pooled);
  }

  @Override
  public <T> @Nullable T state(Class<T> type) {
    return type.cast(pooled.handler().states.get(type));
  }

  @Override
  public void release() {
    if (onPush == null) { // a subscription keeps its own
      end(unanswered.get() == 0);
    }
  }

  @Override
  public void close() {
    end(false);
  }

  private synchronized void end(boolean clean) {
    if (!over) {
      over = true;
      pooled.context.post(() -> pooled.handler().lender.unpin(this, clean));
    }
  }
}

package io.pollux.scheduler;

import io.pollux.scheduler.internal.Durations;
import io.pollux.scheduler.internal.pool.PooledConnection;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One of a target's connections, kept by one caller for a transaction or the like. Its requests
 * leave in the order that they are made, and none is ever sent again. Every method is for any
 * thread.
 *
 * {@snippet :
 * try (PinnedConnection<String, String> pinned = target.pin().get()) {
 *   pinned.request("BEGIN").get();
 *   pinned.request("COMMIT").get();
 *   pinned.release();
 * }
 * }
 *
 * @param <In> the replies
 * @param <Out> the requests
 * @see Requester#pin
 */
public final class PinnedConnection<In, Out> implements AutoCloseable {
  final PooledConnection<CodecClientHandler<In, Out>> pooled;

  /** Who hears pushes in place of the target's listener, for a subscription. */
  final @Nullable Consumer<? super In> onPush;

  /** Gives the reason when the connection is lost. */
  final CompletableFuture<Throwable> lost = new CompletableFuture<>();

  volatile long heardNanos = System.nanoTime();

  /**
   * How many requests have been made and have not had their reply, which a failed one never has.
   */
  final AtomicInteger unanswered = new AtomicInteger();

  private boolean over;

  PinnedConnection(
      PooledConnection<CodecClientHandler<In, Out>> pooled, @Nullable Consumer<? super In> onPush) {
    this.pooled = pooled;
    this.onPush = onPush;
  }

  /** Sends a request, with the target's {@linkplain TargetBuilder#requestTimeout deadline}. */
  public CompletableFuture<In> request(Out request) {
    return start(request, pooled.pool.settings.requestNanos(), false);
  }

  /** Sends a request, with a deadline of its own. */
  public CompletableFuture<In> request(Out request, Duration timeout) {
    return start(request, Math.max(1, Durations.nanos(timeout)), false);
  }

  /** See {@link Requester#send}. */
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

  /**
   * Returns what the login has {@linkplain Login.Conversation#remember remembered} of this type, or
   * null.
   */
  public <T> @Nullable T state(Class<T> type) {
    return type.cast(pooled.handler().states.get(type));
  }

  /**
   * Gives the connection back for other requests. If one of its own has failed or still awaits its
   * reply, nobody knows what state the server is in, so it is closed instead.
   */
  public void release() {
    if (onPush == null) { // a subscription keeps its own
      end(unanswered.get() == 0);
    }
  }

  /**
   * Closes the connection, unless it has been {@linkplain #release released}. Requests that await a
   * reply fail.
   */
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

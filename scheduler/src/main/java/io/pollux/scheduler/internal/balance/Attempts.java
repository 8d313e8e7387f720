package io.pollux.scheduler.internal.balance;

import io.pollux.scheduler.internal.pool.Pool;
import io.pollux.scheduler.internal.pool.PooledHandler;
import java.util.concurrent.CompletableFuture;

/**
 * How one request is sent to a member, and whether it can be sent to another.
 *
 * @param <A> its answer
 */
public interface Attempts<H extends PooledHandler, A> {
  CompletableFuture<A> make(Pool<H> pool, long timeoutNanos);

  boolean mayRepeat();

  /** Nobody gets this answer. */
  default void discard(A answer) {}
}

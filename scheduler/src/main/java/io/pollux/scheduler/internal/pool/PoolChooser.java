package io.pollux.scheduler.internal.pool;

import org.jspecify.annotations.Nullable;

/** A chooser of the pools that one request tries in turn. Every method is for any thread. */
public interface PoolChooser<H extends PooledHandler> {
  /** What a request has shown about the pool that had it. */
  enum Verdict {
    WORKS,
    FAILS,
    NONE
  }

  /** Returns the next pool to try, or null if none is left. */
  @Nullable Pool<H> next();

  /** Returns what a request's result says of its pool. */
  default Verdict verdictOn(@Nullable Object result) {
    return Verdict.WORKS;
  }

  /** Only the first call for each pool counts. */
  default void leave(Verdict verdict) {}
}

package io.pollux.scheduler.internal;

/** One call of a user's handler. Running it does not throw. */
public interface HandlerJob extends Runnable {
  /**
   * On the thread that is to run it. Returns false if it has to wait for memory, and then runs
   * {@code retry} on any thread once that is worth asking again.
   */
  default boolean mayStart(Runnable retry) {
    return true;
  }

  /** Ends the request of a handler that threw, or will not run. */
  void failInstead(Throwable cause);
}

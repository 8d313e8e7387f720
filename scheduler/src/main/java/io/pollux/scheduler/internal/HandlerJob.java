package io.pollux.scheduler.internal;

/** One call of a user's handler. Running it does not throw. */
public interface HandlerJob extends Runnable {
  /** Ends the request of a handler that threw, or will not run. */
  void failInstead(Throwable cause);
}

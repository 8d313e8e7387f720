package io.pollux.scheduler.internal;

import java.util.concurrent.CompletableFuture;

/** A server or a pool, as a shutdown sees it. Every method is for any thread. */
public interface Drainable {
  /** Takes no more work, and lets what it has finish. */
  void drain();

  /** Ends what is left now. */
  void force();

  /** Returns a future that completes once it holds nothing. Not for users' hands. */
  CompletableFuture<Void> ended();
}

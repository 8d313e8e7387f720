package io.pollux.core.internal.socket;

import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;

/** Futures that wait for a place in a socket's output to be sent, in the order of those places. */
final class FlushWaiters {
  private final ArrayDeque<Waiter> waiters = new ArrayDeque<>();
  private long sentBytes;

  private record Waiter(long position, CompletableFuture<Void> future) {}

  void add(long queuedBytes, CompletableFuture<Void> future) {
    waiters.add(new Waiter(sentBytes + queuedBytes, future));
  }

  void advance(long bytes) {
    sentBytes += bytes;
  }

  /** Runs user code, which may add waiters: those wait for the next call. */
  void completeReached() {
    for (int n = waiters.size(); n > 0 && waiters.element().position <= sentBytes; n--) {
      waiters.remove().future.complete(null);
    }
  }

  void failAll(Throwable cause) {
    while (!waiters.isEmpty()) {
      waiters.remove().future.completeExceptionally(cause);
    }
  }
}

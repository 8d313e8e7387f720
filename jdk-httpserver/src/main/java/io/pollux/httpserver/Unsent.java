package io.pollux.httpserver;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;

/**
 * The responses that handlers have closed and the kernel does not have yet. The JDK's {@code close}
 * waits for that, so programs stop their server or exit right after it. Here {@code stop} and the
 * exit wait instead, which spares every handler a round trip to its loop. Safe for any thread.
 */
final class Unsent {
  /** A client that does not read must not keep the program from ending. */
  private static final Duration WAIT_MAX = Duration.ofSeconds(30);

  private final Set<CompletableFuture<Void>> sends = ConcurrentHashMap.newKeySet();
  private final Thread atExit = new Thread(this::await, "pollux-httpserver-exit");

  void add(CompletableFuture<Void> send) {
    sends.add(send);
    var _ = send.whenComplete((_, _) -> sends.remove(send));
  }

  /** Waits until those that are here now have been sent, or never will be. */
  void await() {
    List<CompletableFuture<Void>> due = List.copyOf(sends);
    CountDownLatch ended = new CountDownLatch(due.size());
    for (CompletableFuture<Void> send : due) {
      var _ = send.whenComplete((_, _) -> ended.countDown());
    }
    try {
      var _ = ended.await(WAIT_MAX.toNanos(), NANOSECONDS);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  void setAwaitedAtExit(boolean on) {
    try {
      if (on) {
        Runtime.getRuntime().addShutdownHook(atExit);
      } else {
        Runtime.getRuntime().removeShutdownHook(atExit);
      }
    } catch (IllegalStateException _) {
      // The program is exiting already.
    }
  }
}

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

  private final Set<CountDownLatch> sends = ConcurrentHashMap.newKeySet();
  private final Thread atExit = new Thread(this::await, "pollux-httpserver-exit");

  void add(CompletableFuture<Void> send) {
    CountDownLatch sent = new CountDownLatch(1);
    sends.add(sent);
    var _ =
        send.whenComplete(
            (_, _) -> {
              sends.remove(sent);
              sent.countDown();
            });
  }

  /** Waits until those that are here now have been sent, or never will be. */
  void await() {
    long endNanos = System.nanoTime() + WAIT_MAX.toNanos();
    try {
      for (CountDownLatch sent : List.copyOf(sends)) {
        var _ = sent.await(endNanos - System.nanoTime(), NANOSECONDS);
      }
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

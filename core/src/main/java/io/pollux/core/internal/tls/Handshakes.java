package io.pollux.core.internal.tls;

import io.pollux.core.internal.control.Threads;
import io.pollux.core.internal.poller.Loop;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The queue of one loop's TLS handshakes. Their slow work runs on a helper thread, and a new one
 * begins only when that has little to do, so a burst delays neither traffic nor the handshakes
 * under way.
 */
final class Handshakes {
  /** Enough to keep the helper busy between two turns of the loop. */
  private static final int COMPUTING_MAX = 16;

  /** Each holds an engine. Counting on peers to finish would let silent ones lock others out. */
  private static final int UNDER_WAY_MAX = 1024;

  /** Each holds its hello. It is high so that a burst of real clients still gets in whole. */
  private static final int WAITING_MAX = 4096;

  /**
   * With more than this waiting, the newest goes first. In order, each would wait out the whole
   * backlog, and the work would go to those who are the likeliest to have given up.
   */
  private static final int IN_ORDER_MAX = 64;

  private static final ThreadFactory THREADS =
      Threads.isolated(Thread.ofPlatform().name("pollux-tls-", 0).daemon());

  private final Loop loop;
  private final LinkedHashSet<TlsLayer> waiting = new LinkedHashSet<>();
  private final LinkedHashSet<TlsLayer> underWay = new LinkedHashSet<>();
  private final Set<TlsLayer> computing = new HashSet<>();
  private final ExecutorService helper = Executors.newSingleThreadExecutor(this::newThread);
  private volatile @Nullable Thread helperThread;

  Handshakes(Loop loop) {
    this.loop = loop;
    loop.onTermination(this::stopHelper);
  }

  /** Returns whether a server's handshake may begin now. If not, it is told when. */
  boolean admit(TlsLayer handshake) {
    if (computing.size() >= COMPUTING_MAX) {
      if (waiting.size() >= WAITING_MAX) {
        waiting.removeFirst().giveWay(WAITING_MAX);
      }
      waiting.add(handshake);
      return false;
    }
    if (underWay.size() >= UNDER_WAY_MAX) {
      underWay.removeFirst().giveWay(UNDER_WAY_MAX);
    }
    underWay.add(handshake);
    return true;
  }

  void forget(TlsLayer handshake) {
    waiting.remove(handshake);
    underWay.remove(handshake);
    if (computing.remove(handshake)) { // its executor may never get to it
      loop.immediates.add(this::admitWaiting);
    }
  }

  /** Runs {@code work} elsewhere, and then tells {@code then}, on the loop, what it threw. */
  void compute(
      TlsLayer handshake,
      @Nullable Executor executor,
      Runnable work,
      Consumer<@Nullable Throwable> then) {
    var _ =
        CompletableFuture.runAsync(work, executor == null ? helper : executor)
            .whenComplete((_, thrown) -> loop.post(() -> onComputed(handshake, then, thrown)));
    computing.add(handshake);
  }

  private void onComputed(
      TlsLayer handshake, Consumer<@Nullable Throwable> then, @Nullable Throwable thrown) {
    computing.remove(handshake);
    then.accept(thrown == null ? null : thrown.getCause());
    admitWaiting();
  }

  private void admitWaiting() {
    while (computing.size() < COMPUTING_MAX && !waiting.isEmpty()) {
      TlsLayer next = waiting.size() > IN_ORDER_MAX ? waiting.removeLast() : waiting.removeFirst();
      next.proceed();
    }
  }

  private Thread newThread(Runnable worker) {
    Thread thread = THREADS.newThread(worker);
    helperThread = thread;
    return thread;
  }

  private void stopHelper() {
    helper.shutdownNow();
    Thread thread = helperThread;
    try {
      if (thread != null && !thread.join(Duration.ofSeconds(1))) {
        loop.report("a TLS task ignored its interrupt", new TimeoutException(thread + " runs on"));
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }
}

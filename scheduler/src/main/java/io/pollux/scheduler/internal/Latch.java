package io.pollux.scheduler.internal;

import io.pollux.core.EventLoop;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Something that happens once, and the users' futures that wait for it. A long life collects
 * nothing from short waits. Every method is for any thread.
 *
 * @param <T> what happened
 */
@SuppressWarnings("UndefinedEquals") // identity is what is meant
public final class Latch<T> {
  /** Up to here each user has a future of their own, to cancel if they like. */
  private static final int OWN_FUTURES_MAX = 64;

  private final Communicator communicator;
  private final LinkedHashSet<CompletableFuture<T>> waiters = new LinkedHashSet<>(2);

  /** Those that were made past the limit, and may be given out again. */
  private final LinkedHashSet<CompletableFuture<T>> extras = new LinkedHashSet<>(0);

  private boolean raised;
  private @Nullable T value;

  public Latch(Communicator communicator) {
    this.communicator = communicator;
  }

  public CompletableFuture<T> newFuture(EventLoop loop) {
    CompletableFuture<T> unheard = findUnheard();
    if (unheard != null) {
      return unheard;
    }
    CompletableFuture<T> future = loop.newFuture();
    if (add(future)) {
      var _ = future.whenComplete((_, _) -> remove(future));
    } else {
      communicator.complete(future, value, null);
    }
    return future;
  }

  public synchronized boolean isAwaited() {
    return !waiters.isEmpty();
  }

  /** Only the first call counts. */
  public void raise(@Nullable T result) {
    List<CompletableFuture<T>> due;
    synchronized (this) {
      if (raised) {
        return;
      }
      raised = true;
      value = result;
      due = List.copyOf(waiters);
    }
    due.forEach(future -> communicator.complete(future, result, null));
  }

  /** One that was only polled, or has lost a race in {@code anyOf}, can serve again. */
  private synchronized @Nullable CompletableFuture<T> findUnheard() {
    if (extras.isEmpty() || raised) {
      return null;
    }
    CompletableFuture<T> oldest = extras.getFirst();
    extras.addLast(oldest);
    return oldest.getNumberOfDependents() == 1 ? oldest : null; // that one is ours
  }

  private synchronized boolean add(CompletableFuture<T> future) {
    if (!raised && waiters.size() >= OWN_FUTURES_MAX) {
      extras.add(future);
    }
    return !raised && waiters.add(future);
  }

  private synchronized void remove(CompletableFuture<T> future) {
    waiters.remove(future);
    extras.remove(future);
  }
}

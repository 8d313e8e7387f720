package io.pollux.scheduler.internal;

import io.pollux.core.EventLoop;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Something that happens once, and the users' futures that wait for it. One that its user completes
 * is forgotten, so a long life collects nothing from short waits. Every method is for any thread.
 *
 * @param <T> what happened
 */
public final class Signal<T extends @Nullable Object> {
  private final Communicator communicator;
  private final Set<CompletableFuture<T>> waiters = new LinkedHashSet<>(2);
  private boolean raised;
  private @Nullable T value;

  public Signal(Communicator communicator) {
    this.communicator = communicator;
  }

  public CompletableFuture<T> newFuture(EventLoop loop) {
    CompletableFuture<T> future = loop.newFuture();
    if (add(future)) {
      var _ = future.whenComplete((_, _) -> remove(future));
    } else {
      communicator.complete(future, value, null);
    }
    return future;
  }

  /** Only the first call counts. */
  public void raise(T result) {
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

  private synchronized boolean add(CompletableFuture<T> future) {
    return !raised && waiters.add(future);
  }

  private synchronized void remove(CompletableFuture<T> future) {
    waiters.remove(future);
  }
}

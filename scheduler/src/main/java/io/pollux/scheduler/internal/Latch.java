package io.pollux.scheduler.internal;

import io.pollux.core.EventLoop;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Something that happens once, and the users' futures that wait for it. Each user has a future of
 * their own. A long life collects nothing from short waits: among many futures, those that nothing
 * depends on are left to the garbage collector. Every method is for any thread.
 *
 * @param <T> what happened
 */
public final class Latch<T> {
  /** The newest are kept in any case: their users may be about to add stages. */
  private static final int KEPT_COUNT = 64;

  private final Communicator communicator;
  private final List<Entry> entries = new ArrayList<>(2);
  private int sweepSize = 2 * KEPT_COUNT;
  private boolean raised;
  private @Nullable T value;

  public Latch(Communicator communicator) {
    this.communicator = communicator;
  }

  public CompletableFuture<T> newFuture(EventLoop loop) {
    Waiter waiter = new Waiter(loop);
    if (!add(waiter)) {
      communicator.complete(waiter, value, null);
    }
    return waiter;
  }

  public synchronized boolean isAwaited() {
    return entries.stream().anyMatch(entry -> entry.waiting() != null);
  }

  /** Only the first call counts. */
  public void raise(@Nullable T result) {
    List<Entry> due;
    synchronized (this) {
      if (raised) {
        return;
      }
      raised = true;
      value = result;
      due = List.copyOf(entries);
      entries.clear();
    }
    for (Entry entry : due) {
      Waiter waiter = entry.waiting();
      if (waiter != null) {
        communicator.complete(waiter, result, null);
      }
    }
  }

  private synchronized boolean add(Waiter waiter) {
    int oldCount = entries.size() - KEPT_COUNT;
    if (entries.size() >= sweepSize) {
      entries.subList(0, oldCount).removeIf(entry -> !entry.review());
      sweepSize = 2 * entries.size();
    } else if (oldCount > 0) {
      entries.get(oldCount - 1).review();
    }
    return !raised && entries.add(waiter.entry);
  }

  /** A reference to a waiter, which is strong while that is new or something depends on it. */
  private final class Entry extends WeakReference<Waiter> {
    @SuppressWarnings("UnusedVariable") // it keeps the waiter from being collected
    @Nullable Waiter held;

    boolean gainsDependent;

    Entry(Waiter waiter) {
      super(waiter);
      held = waiter;
    }

    @Nullable Waiter waiting() {
      Waiter waiter = get();
      return waiter == null || waiter.isDone() ? null : waiter;
    }

    /** Returns whether it still waits. */
    boolean review() {
      Waiter waiter = waiting();
      held = waiter != null && (gainsDependent || waiter.isNeeded()) ? waiter : null;
      gainsDependent = false;
      return waiter != null;
    }
  }

  /** A user's future. */
  private final class Waiter extends IsolatingFuture<T> {
    final Entry entry = new Entry(this);

    /** A stage is made a moment before it counts as a dependent. */
    private @Nullable CompletableFuture<?> lastStage;

    Waiter(EventLoop loop) {
      super(loop);
    }

    boolean isNeeded() {
      return getNumberOfDependents() > 0 || (lastStage != null && !lastStage.isDone());
    }

    @Override
    public <U extends @Nullable Object> IsolatingFuture<U> newIncompleteFuture() {
      IsolatingFuture<U> stage = super.newIncompleteFuture();
      synchronized (Latch.this) {
        lastStage = stage;
        entry.held = this;
      }
      return stage;
    }

    /** Another future's stage calls this before it comes to depend on this one. */
    @Override
    public CompletableFuture<T> toCompletableFuture() {
      synchronized (Latch.this) {
        entry.held = this;
        entry.gainsDependent = true;
      }
      return this;
    }
  }
}

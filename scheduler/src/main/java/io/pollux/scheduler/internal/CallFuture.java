package io.pollux.scheduler.internal;

import io.pollux.core.EventLoop;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The future of a call, or a stage that has been made from one. When all the stages of a future
 * have been cancelled or have timed out, and no thread waits for it, it is cancelled in turn.
 */
public final class CallFuture<T extends @Nullable Object> extends IsolatingFuture<T> {
  /** The call that this waits for: the one that it was made from, and later a composed one. */
  private volatile @Nullable CallFuture<?> source;

  /** How many stages and threads want the result. Guarded by this. */
  private int takers;

  /** How many stages have been made from this while it was unfinished. Guarded by this. */
  private int stages;

  private final boolean isStage;

  /** Why nobody wants this any more. */
  private volatile @Nullable Throwable unwanted;

  public CallFuture(EventLoop completer) {
    this(completer, false);
  }

  private CallFuture(EventLoop completer, boolean isStage) {
    super(completer);
    this.isStage = isStage;
  }

  /** Unlike a stage, that keeps nothing from being cancelled. */
  @Override
  public void whenDone(Consumer<@Nullable Throwable> action) {
    super.whenDone(action);
    countTakers(-1);
  }

  /** Returns the failure that a future or its stages have wrapped. */
  public static Throwable unwrap(Throwable thrown) {
    Throwable cause = thrown;
    while ((cause instanceof CompletionException || cause instanceof ExecutionException)
        && cause.getCause() != null) {
      cause = cause.getCause();
    }
    return cause;
  }

  /** Has {@code call} given up if this is completed first. */
  public void follow(CompletableFuture<?> call) {
    whenDone(failure -> giveUp(call, failure));
  }

  /**
   * A stage is left for its call to fail, since one that is completed from outside never runs its
   * action, which may be a clean-up. A timeout stays one, since it counts against a server.
   */
  static void giveUp(CompletableFuture<?> future, @Nullable Throwable why) {
    if (future instanceof CallFuture<?> stage && stage.isStage) {
      stage.leaveSource(why == null ? new CancellationException() : why);
    } else if (why instanceof TimeoutException) {
      future.completeExceptionally(why);
    } else {
      future.cancel(false);
    }
  }

  @Override
  public <U extends @Nullable Object> CallFuture<U> newIncompleteFuture() {
    CallFuture<U> stage = new CallFuture<>(completer, true);
    if (!isDone()) {
      stage.waitFor(this);
    }
    return stage;
  }

  private void waitFor(CallFuture<?> call) {
    synchronized (call) {
      call.takers++;
      call.stages++;
    }
    source = call;
    Throwable why = unwanted;
    if (why != null) {
      leaveSource(why);
    }
  }

  private synchronized void countTakers(int change) {
    takers += change;
  }

  /**
   * Returns whether that was the last. One that has been passed to {@code allOf} or the like has a
   * dependent that is no stage of its own.
   */
  private synchronized boolean loseTaker() {
    return --takers == 0 && getNumberOfDependents() <= stages;
  }

  private void leaveSource(Throwable why) {
    CallFuture<?> left;
    unwanted = why;
    synchronized (this) {
      left = source;
      source = null;
    }
    if (left != null && left.loseTaker()) {
      giveUp(left, why);
    }
  }

  // Completing from outside. A stage that its source completes does not come this way.

  @Override
  public boolean completeExceptionally(Throwable failure) {
    boolean first = super.completeExceptionally(failure);
    if (first
        && (failure instanceof CancellationException || failure instanceof TimeoutException)) {
      leaveSource(failure);
    }
    return first;
  }

  @Override
  public boolean cancel(boolean mayInterrupt) {
    if (!isDone()) {
      completeExceptionally(new CancellationException());
    }
    return isCancelled();
  }

  /** Unlike other stages, a copy never cancels this. */
  @Override
  public CompletableFuture<T> copy() {
    countTakers(1);
    return super.copy();
  }

  /** The function may run before or after its stage is known, so the two meet in a future. */
  @Override
  <A, U extends @Nullable Object> CompletableFuture<U> composed(
      Function<? super A, ? extends CompletionStage<U>> next,
      Function<Function<A, CompletionStage<U>>, CompletableFuture<U>> compose) {
    CompletableFuture<CallFuture<?>> inner = new CompletableFuture<>();
    CallFuture<U> stage =
        (CallFuture<U>)
            compose.apply(
                value -> {
                  CompletionStage<U> made = unshared(next.apply(value));
                  if (made instanceof CallFuture<U> call) {
                    inner.complete(call);
                  }
                  return made;
                });
    var _ = inner.thenAccept(stage::waitFor);
    return stage;
  }

  // Waiting

  @Override
  public T get() throws InterruptedException, ExecutionException {
    countTakers(1);
    try {
      return super.get();
    } finally {
      countTakers(-1);
    }
  }

  @Override
  public T get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    countTakers(1);
    try {
      return super.get(timeout, unit);
    } finally {
      countTakers(-1);
    }
  }

  @Override
  public T join() {
    countTakers(1);
    try {
      return super.join();
    } finally {
      countTakers(-1);
    }
  }
}

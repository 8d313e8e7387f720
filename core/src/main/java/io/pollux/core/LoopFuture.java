package io.pollux.core;

import io.pollux.core.internal.poller.Loop;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A future that refuses to block a loop's thread, as do the stages made from it. */
final class LoopFuture<T extends @Nullable Object> extends CompletableFuture<T> {
  private final Loop completer;

  LoopFuture(Loop completer) {
    this.completer = completer;
  }

  /** Returns a future that follows {@code source}, and cannot complete it. */
  static CompletableFuture<Void> following(CompletionStage<Void> source, Loop completer) {
    LoopFuture<Void> follower = new LoopFuture<>(completer);
    var _ =
        source.whenComplete(
            (_, failure) -> {
              if (failure == null) {
                follower.complete(null);
              } else {
                follower.completeExceptionally(failure);
              }
            });
    return follower;
  }

  @Override
  public <U extends @Nullable Object> CompletableFuture<U> newIncompleteFuture() {
    return new LoopFuture<>(completer);
  }

  @Override
  public T get() throws InterruptedException, ExecutionException {
    refuseToBlockALoop();
    return super.get();
  }

  @Override
  public T get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    refuseToBlockALoop();
    return super.get(timeout, unit);
  }

  @Override
  public T join() {
    refuseToBlockALoop();
    return super.join();
  }

  private void refuseToBlockALoop() {
    if (!isDone() && (Loop.isInCallback() || completer.isOwner())) {
      throw new IllegalStateException(
          "waiting on a loop's thread would hang the loop: use thenAccept or whenComplete");
    }
  }
}

package io.pollux.scheduler.internal;

import io.pollux.core.Timer;
import io.pollux.core.internal.control.Checks;
import io.pollux.core.internal.control.Durations;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Waits for several calls under one deadline, and cancels those that are no longer needed. */
public final class FanOut {
  private FanOut() {}

  public static <T extends @Nullable Object> CompletableFuture<List<T>> all(
      Communicator communicator, Duration timeout, List<CompletableFuture<? extends T>> calls) {
    CompletableFuture<List<T>> result = begin(communicator, timeout, calls);
    AtomicInteger left = new AtomicInteger(calls.size());
    for (CompletableFuture<? extends T> call : calls) {
      var _ =
          call.whenComplete(
              (_, failure) -> {
                if (failure != null) {
                  result.completeExceptionally(CallFuture.unwrap(failure));
                } else if (left.decrementAndGet() == 0) {
                  result.complete(calls.stream().<T>map(CompletableFuture::resultNow).toList());
                }
              });
    }
    if (calls.isEmpty()) {
      result.complete(List.of());
    }
    return result;
  }

  public static <T extends @Nullable Object> CompletableFuture<T> first(
      Communicator communicator, Duration timeout, List<CompletableFuture<? extends T>> calls) {
    Checks.atLeast(1, calls.size(), "the number of calls");
    CompletableFuture<T> result = begin(communicator, timeout, calls);
    Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
    AtomicInteger left = new AtomicInteger(calls.size());
    for (CompletableFuture<? extends T> call : calls) {
      var _ =
          call.whenComplete(
              (value, failure) -> {
                if (failure == null) {
                  result.complete(value);
                  return;
                }
                failures.add(CallFuture.unwrap(failure));
                if (left.decrementAndGet() == 0) {
                  IOException all =
                      new IOException(
                          "all "
                              + calls.size()
                              + " calls failed, the first with: "
                              + failures.element().getMessage(),
                          failures.remove());
                  failures.forEach(all::addSuppressed);
                  result.completeExceptionally(all);
                }
              });
    }
    return result;
  }

  private static <R extends @Nullable Object> CompletableFuture<R> begin(
      Communicator communicator, Duration timeout, List<? extends CompletableFuture<?>> calls) {
    long nanos = Durations.nanos(timeout);
    LoopContext context = communicator.contexts.nearest();
    CallFuture<R> result = new CallFuture<>(context.loop);
    CompletableFuture<Void> open = communicator.newPending(context);
    Timer deadline =
        context.loop.schedule(
            timeout,
            () ->
                communicator.complete(
                    result,
                    null,
                    new TimeoutException(
                        "the deadline of " + Durations.describe(nanos) + " passed")));
    result.whenDone(
        _ -> {
          deadline.cancel();
          open.complete(null);
          calls.forEach(call -> CallFuture.giveUp(call, null));
        });
    var _ =
        open.exceptionally(
            closed -> {
              result.completeExceptionally(closed);
              return null;
            });
    return result;
  }
}

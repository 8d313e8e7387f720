package io.pollux.http.internal.body;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** A streamed body, for code that may not block. */
public final class AsyncBodyReader {
  private final BodyBuffer buffer;
  private final Function<byte[], ? extends CompletionStage<?>> action;
  private final CompletableFuture<Void> done;

  /** A step that becomes due inside another waits for it, so that the stack does not grow. */
  private final AtomicInteger due = new AtomicInteger();

  private AsyncBodyReader(
      BodyBuffer buffer, Function<byte[], ? extends CompletionStage<?>> action) {
    this.buffer = buffer;
    this.action = action;
    done = buffer.newFuture();
  }

  public static CompletableFuture<Void> start(
      BodyBuffer buffer, Function<byte[], ? extends CompletionStage<?>> action) {
    AsyncBodyReader reader = new AsyncBodyReader(buffer, action);
    var _ = reader.done.whenComplete((_, _) -> buffer.giveUp());

    reader.proceed();
    return reader.done;
  }

  private void proceed() {
    if (due.getAndIncrement() == 0) {
      do {
        step();
      } while (due.decrementAndGet() > 0);
    }
  }

  private void step() {
    try {
      byte[] piece = buffer.take(BodyBuffer.PIECE_BYTES_MAX);
      if (piece == null) {
        buffer.whenReadable(this::proceed);
      } else if (piece.length == 0) {
        done.complete(null);
      } else {
        var _ =
            action
                .apply(piece)
                .whenComplete(
                    (_, cause) -> {
                      if (cause == null) {
                        proceed();
                      } else {
                        done.completeExceptionally(cause);
                      }
                    });
      }
    } catch (Throwable thrown) {
      done.completeExceptionally(thrown);
    }
  }
}

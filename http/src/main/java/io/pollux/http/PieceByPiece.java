package io.pollux.http;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** A streamed body, for code that may not block. */
final class PieceByPiece {
  private final Conduit conduit;
  private final Function<byte[], ? extends CompletionStage<?>> action;
  private final CompletableFuture<Void> done;

  /** A step that becomes due inside another waits for it, so that the stack does not grow. */
  private final AtomicInteger due = new AtomicInteger();

  private PieceByPiece(Conduit conduit, Function<byte[], ? extends CompletionStage<?>> action) {
    this.conduit = conduit;
    this.action = action;
    done = conduit.newFuture();
  }

  static CompletableFuture<Void> start(
      Conduit conduit, Function<byte[], ? extends CompletionStage<?>> action) {
    PieceByPiece reader = new PieceByPiece(conduit, action);
    var _ = reader.done.whenComplete((_, _) -> conduit.giveUp());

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
      byte[] piece = conduit.take();
      if (piece == null) {
        conduit.whenReadable(this::proceed);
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

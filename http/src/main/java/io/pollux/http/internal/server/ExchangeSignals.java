package io.pollux.http.internal.server;

import io.pollux.http.Outcome;
import io.pollux.http.internal.message.Exchange;
import io.pollux.http.internal.stream.SerialStream;
import io.pollux.http.internal.stream.ServerStream;
import io.pollux.scheduler.internal.Communicator;
import io.pollux.scheduler.internal.Latch;
import java.util.concurrent.CompletableFuture;

/**
 * The signals that handlers can wait for in one {@link ServerExchange}. Few do, so it is made on
 * demand.
 */
final class ExchangeSignals implements Exchange.Signals {
  private final ServerExchange exchange;
  private final ServerStream stream;
  private final Latch<Void> halfClosed;
  private final Latch<Void> draining;
  private final Latch<Void> cancelled;
  private final Latch<Outcome> ended;

  ExchangeSignals(ServerExchange exchange, ServerStream stream, Communicator communicator) {
    this.exchange = exchange;
    this.stream = stream;
    halfClosed = new Latch<>(communicator);
    draining = new Latch<>(communicator);
    cancelled = new Latch<>(communicator);
    ended = new Latch<>(communicator);
  }

  @Override
  public CompletableFuture<Void> halfClosed() {
    return await(halfClosed);
  }

  @Override
  public CompletableFuture<Void> draining() {
    return await(draining);
  }

  @Override
  public CompletableFuture<Void> cancelled() {
    return await(cancelled);
  }

  @Override
  public CompletableFuture<Outcome> ended() {
    return await(ended);
  }

  private <T> CompletableFuture<T> await(Latch<T> signal) {
    CompletableFuture<T> future = signal.newFuture(stream.context().loop);
    if (!stream.context().run(exchange::raiseSignals)) {
      exchange.raiseSignals(); // its loop has stopped, and changes nothing more
    }
    return future;
  }

  void raise(boolean isHalfClosed, boolean isDraining) {
    if (isHalfClosed) {
      halfClosed.raise(null);
      if (cancelled.isAwaited()) {
        if (stream instanceof SerialStream serial) {
          serial.probe();
        }
      }
    }
    if (isDraining) {
      draining.raise(null);
    }
  }

  void raiseEnd(boolean isCancelled, Outcome outcome) {
    if (isCancelled) {
      cancelled.raise(null);
    }
    ended.raise(outcome);
  }
}

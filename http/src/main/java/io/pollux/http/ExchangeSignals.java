package io.pollux.http;

import io.pollux.scheduler.internal.Communicator;
import io.pollux.scheduler.internal.Signal;

/** What handlers can wait for in one {@link ServerExchange}. Few do, so it is made on demand. */
record ExchangeSignals(
    Signal<Void> halfClosed, Signal<Void> draining, Signal<Void> cancelled, Signal<Outcome> ended) {

  ExchangeSignals(Communicator communicator) {
    this(
        new Signal<>(communicator),
        new Signal<>(communicator),
        new Signal<>(communicator),
        new Signal<>(communicator));
  }
}

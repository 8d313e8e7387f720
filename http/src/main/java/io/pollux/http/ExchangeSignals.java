package io.pollux.http;

import io.pollux.scheduler.internal.Communicator;
import io.pollux.scheduler.internal.Latch;

/** What handlers can wait for in one {@link ServerExchange}. Few do, so it is made on demand. */
record ExchangeSignals(
    Latch<Void> halfClosed, Latch<Void> draining, Latch<Void> cancelled, Latch<Outcome> ended) {

  ExchangeSignals(Communicator communicator) {
    this(
        new Latch<>(communicator),
        new Latch<>(communicator),
        new Latch<>(communicator),
        new Latch<>(communicator));
  }
}

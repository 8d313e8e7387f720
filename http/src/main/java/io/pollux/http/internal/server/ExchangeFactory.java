package io.pollux.http.internal.server;

import io.pollux.http.internal.stream.ServerStream;
import java.util.function.Function;

/**
 * The factory of the exchanges of one connection, which all have the same peer. For its loop only.
 */
final class ExchangeFactory implements Function<ServerStream, ServerExchange> {
  private final ServedHandler served;

  ExchangeFactory(ServedHandler served) {
    this.served = served;
  }

  @Override
  public ServerExchange apply(ServerStream stream) {
    return new ServerExchange(served, stream, stream.peer());
  }
}

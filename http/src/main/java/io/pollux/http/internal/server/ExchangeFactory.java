package io.pollux.http.internal.server;

import io.pollux.http.internal.stream.ServerStream;
import io.pollux.scheduler.Peer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The factory of the exchanges of one connection, which all have the same peer. For its loop only.
 */
final class ExchangeFactory implements Function<ServerStream, ServerStream.Listener> {
  private final ServedHandler served;
  private @Nullable Peer<?> peer;

  ExchangeFactory(ServedHandler served) {
    this.served = served;
  }

  @Override
  public ServerExchange apply(ServerStream stream) {
    if (peer == null) {
      peer = new Peer<>(stream.peer());
    }
    return new ServerExchange(served, stream, peer);
  }
}

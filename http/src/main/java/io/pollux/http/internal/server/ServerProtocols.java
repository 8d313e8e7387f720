package io.pollux.http.internal.server;

import io.pollux.core.Connection;
import io.pollux.http.internal.Limits;
import io.pollux.http.internal.h1.Http1ServerConnection;
import io.pollux.http.internal.h2.Http2Alpn;
import io.pollux.http.internal.h2.Http2ServerConnection;
import io.pollux.scheduler.internal.LoopContext;
import io.pollux.scheduler.internal.server.Server;
import io.pollux.scheduler.internal.server.ServerConnection;

/**
 * The choice of a version of HTTP for each connection of a server.
 *
 * @param priorKnowledge whether a client in the clear may begin with the preface of HTTP/2
 */
public record ServerProtocols(
    ServedHandler served, Limits limits, int maxStreams, boolean priorKnowledge)
    implements Server.Connections {
  @Override
  public ServerConnection<?> open(LoopContext context, Connection connection) {
    ExchangeFactory exchanges = new ExchangeFactory(served);
    if (Http2Alpn.isChosen(connection)) {
      return new Http2ServerConnection(
          served.server, context, connection, limits, maxStreams, exchanges);
    }
    return new Http1ServerConnection(
        served.server,
        context,
        connection,
        limits,
        exchanges,
        priorKnowledge && connection.tlsSession() == null ? this::onPreface : null);
  }

  private ServerConnection<?> onPreface(ServerConnection<?> before) {
    return new Http2ServerConnection(before, limits, maxStreams, new ExchangeFactory(served));
  }
}

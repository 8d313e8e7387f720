package io.pollux.http.websocket;

import static java.util.Objects.requireNonNull;

import io.pollux.core.Connection;
import io.pollux.http.internal.websocket.DeflateTerms;
import io.pollux.http.internal.websocket.WebSocketConnection;
import org.jspecify.annotations.Nullable;

/** Passes a connection's events to the user's handler, with the socket that they are about. */
final class HandlerEvents implements WebSocketConnection.Events {
  final WebSocketConnection link;
  final WebSocket socket;

  /** It is let go once it has run, with the request that it may have captured. */
  private WebSocketHandler.@Nullable Factory factory;

  private WebSocketHandler handler = _ -> {};

  HandlerEvents(
      Connection connection,
      WebSocketConnection.Settings settings,
      @Nullable DeflateTerms terms,
      String protocol,
      WebSocketHandler.Factory factory) {
    this.factory = factory;
    link = new WebSocketConnection(connection, settings, terms, this);
    socket = new WebSocket(link, protocol);
    link.start();
  }

  @Override
  public void onOpen() throws Exception {
    WebSocketHandler.Factory once = requireNonNull(factory);
    factory = null;
    handler = requireNonNull(once.open(socket), "the handler is null");
  }

  @Override
  public void onText(String text) throws Exception {
    handler.onText(text);
  }

  @Override
  public void onBinary(byte[] bytes) throws Exception {
    handler.onBinary(socket, bytes);
  }

  @Override
  public void onPong(byte[] bytes) throws Exception {
    handler.onPong(socket, bytes);
  }

  @Override
  public void onWritable() throws Exception {
    handler.onWritable(socket);
  }

  @Override
  public void onClose(int code, String reason) throws Exception {
    handler.onClose(socket, code, reason);
  }
}

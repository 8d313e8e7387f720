package io.pollux.http.websocket;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pollux.http.internal.websocket.Frames;
import io.pollux.http.internal.websocket.SharedMessage;

/**
 * A message that is encoded once, however many of a server's sockets it is sent to. Immutable.
 *
 * @see WebSocket#send(WebSocketMessage)
 */
public final class WebSocketMessage {
  final SharedMessage shared;

  private WebSocketMessage(int opcode, byte[] payload) {
    shared = new SharedMessage(opcode, payload);
  }

  /** Returns a text message. */
  public static WebSocketMessage of(String text) {
    return new WebSocketMessage(Frames.TEXT, text.getBytes(UTF_8));
  }

  /** Returns a binary message with a copy of {@code bytes}. */
  public static WebSocketMessage of(byte[] bytes) {
    return new WebSocketMessage(Frames.BINARY, bytes.clone());
  }
}

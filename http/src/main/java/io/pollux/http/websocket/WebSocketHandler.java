package io.pollux.http.websocket;

import io.pollux.http.internal.websocket.Frames;

/**
 * Hears what arrives on one {@link WebSocket}. Its methods are called one at a time, in order,
 * where the scheduler runs handlers; while they are behind, the socket reads no more. An exception
 * from one is reported, and closes the socket with 1011.
 */
@FunctionalInterface
public interface WebSocketHandler {
  /** A whole text message has arrived. */
  void onText(String text) throws Exception;

  /**
   * A whole binary message has arrived, and is the handler's to keep. By default it closes with
   * 1003.
   */
  default void onBinary(WebSocket socket, byte[] bytes) throws Exception {
    socket.close(Frames.UNSUPPORTED_DATA, "binary messages are not accepted");
  }

  /** A pong has arrived, other than one for the keep-alive. Pings are answered by Pollux. */
  default void onPong(WebSocket socket, byte[] bytes) throws Exception {}

  /** The socket was not {@linkplain WebSocket#isWritable writable}, and now is again. */
  default void onWritable(WebSocket socket) throws Exception {}

  /**
   * The socket has ended. This is called exactly once, and last.
   *
   * @param code that of the peer's Close, or 1005 if it had none; the one that the peer was sent
   *     for breaking a rule or a limit; or 1006 if the connection ended with no Close
   */
  default void onClose(WebSocket socket, int code, String reason) throws Exception {}

  /** Gives each new socket its handler. */
  @FunctionalInterface
  interface Factory {
    /** Runs before the socket's first message, as the handler's methods do. It may send. */
    WebSocketHandler open(WebSocket socket) throws Exception;
  }
}

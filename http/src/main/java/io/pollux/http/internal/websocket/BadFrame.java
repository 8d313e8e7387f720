package io.pollux.http.internal.websocket;

import java.io.Serial;
import java.net.ProtocolException;

/** What a peer has sent that ends its WebSocket. The text never quotes the peer. */
public final class BadFrame extends ProtocolException {
  @Serial private static final long serialVersionUID = 1;

  /** What the Close frame says. */
  public final int code;

  BadFrame(int code, String message) {
    super(message);
    this.code = code;
  }

  static BadFrame tooLarge(int maxBytes) {
    return new BadFrame(Frames.TOO_BIG, "a message is over maxMessageBytes (" + maxBytes + ")");
  }
}

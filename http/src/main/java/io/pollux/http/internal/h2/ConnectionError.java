package io.pollux.http.internal.h2;

import java.io.Serial;
import java.net.ProtocolException;

/** What a peer has done that ends its connection. The text never quotes the peer. */
final class ConnectionError extends ProtocolException {
  @Serial private static final long serialVersionUID = 1;

  final int code;

  ConnectionError(String message) {
    this(ErrorCode.PROTOCOL_ERROR, message);
  }

  ConnectionError(int code, String message) {
    super(message);
    this.code = code;
  }
}

package io.pollux.http.websocket;

import io.pollux.http.Headers;
import io.pollux.http.Response;
import java.io.Serial;
import java.net.ProtocolException;
import org.jspecify.annotations.Nullable;

/** A server's answer to a handshake that opens no WebSocket, such as 401 or a redirect. */
public final class UpgradeRefusedException extends ProtocolException {
  @Serial private static final long serialVersionUID = 1;

  /** That of the answer. */
  private final int status;

  private final transient @Nullable Headers headers;

  UpgradeRefusedException(Response answer) {
    super("the server answered " + answer + ", and opened no WebSocket");
    status = answer.status();
    headers = answer.headers();
  }

  /** Returns the status of the answer. */
  public int status() {
    return status;
  }

  /** Returns the fields of the answer, such as Retry-After. A deserialized exception has none. */
  public Headers headers() {
    return headers == null ? Headers.of() : headers;
  }
}

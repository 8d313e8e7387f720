package io.pollux.http.internal.stream;

import io.pollux.core.CloseReason;
import io.pollux.core.Connection;
import java.io.IOException;
import java.io.Serial;
import org.jspecify.annotations.Nullable;

/** What a stream ends of when its connection does. */
public final class ConnectionLost extends IOException {
  @Serial private static final long serialVersionUID = 1;

  public final transient CloseReason reason;

  public ConnectionLost(Connection connection, CloseReason reason, @Nullable Throwable cause) {
    super("the " + connection + " ended: " + reason, cause);
    this.reason = reason;
  }
}

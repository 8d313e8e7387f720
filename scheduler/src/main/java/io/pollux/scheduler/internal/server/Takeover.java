package io.pollux.scheduler.internal.server;

import io.pollux.core.CloseReason;
import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.HandlerFactory;
import io.pollux.core.Input;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gives a service's connection to a handler that takes it over. It lives on the connection's loop.
 */
public final class Takeover {
  private final Connection connection;
  private @Nullable Object borrower;
  private @Nullable Consumer<ConnectionHandler> replayClose;
  private boolean inputEnded;

  public Takeover(Connection connection) {
    this.connection = connection;
  }

  // What a handler that comes later has missed

  public void noteEnd() {
    inputEnded = true;
  }

  public void noteClose(CloseReason reason, @Nullable Throwable cause) {
    replayClose = handler -> handler.onClose(connection, reason, cause);
  }

  public boolean hasInputEnded() {
    return inputEnded;
  }

  public boolean isClosed() {
    return replayClose != null;
  }

  /** With no {@code to}, nobody can hand it back. */
  public void begin(@Nullable Object to, HandlerFactory successor, boolean draining)
      throws Exception {
    borrower = to;
    connection.resume();
    ConnectionHandler handler = successor.open(connection);
    connection.setHandler(handler);
    if (replayClose != null) {
      replayClose.accept(handler);
    } else if (inputEnded) {
      handler.onEnd(connection, Input.of(new byte[0]));
    } else if (draining) {
      connection.drain();
    }
  }

  /** Returns whether {@code from} had the connection, and it is still of use. */
  public boolean end(Object from) {
    boolean returned = from.equals(borrower) && connection.isOpen();
    borrower = returned ? null : borrower;
    return returned;
  }
}

package io.pollux.core;

import org.jspecify.annotations.Nullable;

/**
 * Hears what happens on one connection. Its methods run on the connection's loop, never inside one
 * another, and must not block. An exception from one ends that connection and no other.
 */
@FunctionalInterface
public interface ConnectionHandler {
  /**
   * Borrows {@code input} until this call returns. If it reads some bytes and leaves others, it is
   * called again at once, so taking one message per call is enough. If it reads none, they are
   * offered again when more have arrived.
   */
  void onData(Input input) throws Exception;

  /**
   * The peer has ended its output, and every byte has been offered. The connection can still be
   * written to. By default it is closed gracefully.
   *
   * @param unread what {@link #onData} never read, borrowed until this call returns
   */
  default void onEnd(Connection connection, Input unread) throws Exception {
    connection.close();
  }

  /** The connection was not {@linkplain Connection#isWritable writable}, and now is again. */
  default void onWritable(Connection connection) throws Exception {}

  /**
   * The loop is shutting down, and waits for this connection to close. By default it is closed
   * gracefully; a handler with work in flight can finish that first.
   */
  default void onShutdown(Connection connection) throws Exception {
    connection.close();
  }

  /**
   * The connection has ended. This is called exactly once, and last.
   *
   * @param cause what went wrong; null exactly when the reason is {@link CloseReason#FINISHED}
   */
  default void onClose(Connection connection, CloseReason reason, @Nullable Throwable cause) {}
}

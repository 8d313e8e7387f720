package io.pollux.core.internal.io;

/** Runs a batch of non-blocking socket calls. Each has its result when the method returns. */
public interface SocketIo {
  void receive(Batch batch);

  void send(Batch batch);

  default void close() {}
}

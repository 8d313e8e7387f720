package io.pollux.core.internal.io;

/** Runs a batch of non-blocking socket calls. Each has its result when the method returns. */
public interface SocketIo {
  /** The path in use, and why. */
  record Choice(IoPath path, String reason) {}

  /** Any thread. */
  Choice choice();

  void receive(Batch batch);

  void send(Batch batch);

  /**
   * A host's thread will make the calls from now on, and may be under a seccomp filter of its own.
   */
  default void onEmbedded() {}

  default void close() {}
}

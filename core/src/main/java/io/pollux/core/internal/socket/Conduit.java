package io.pollux.core.internal.socket;

import static io.pollux.core.internal.sys.Sys.SOCKETS;

import io.pollux.core.internal.sys.IoBuffer;

/**
 * The kind of descriptor that carries a connection: a socket, or a {@link OneWay} such as a pipe.
 * Each {@code fd} is the one that the loop watches, and results are those of the system's calls.
 */
public sealed interface Conduit permits SocketConduit, OneWay {

  boolean reads();

  boolean writes();

  /** Returns whether its reads and writes may go in a batch, in place of the two methods here. */
  boolean canBatch();

  /** Returns whether the kernel may move its bytes by itself, from a file or another descriptor. */
  boolean canSplice(int fd);

  int read(int fd, IoBuffer memory, int offset, int capacity);

  int write(int fd, IoBuffer memory, int offset, int length);

  /** Ends the output, and leaves the input open. */
  void shutDown(int fd);

  /** Sets whether the peer sees a reset when it is closed, if it can show one. */
  void resetOnClose(int fd, boolean on);

  default int unreadBytes(int fd) {
    return SOCKETS.unreadBytes(fd);
  }

  default int unacknowledgedBytes(int fd) {
    return SOCKETS.unacknowledgedBytes(fd);
  }

  /** Returns a positive number if input waits, or an error that the next read would not find. */
  int peek(int fd);

  /** Returns whether an end waits that the handler should get before a shutdown. */
  boolean hasEndToDeliver();

  /** Runs {@code drain} as soon as closing would not kill the writer. */
  void whenSafeToDrain(Runnable drain);

  /** Returns the peer's name, for messages. */
  String describePeer(byte[] remote);

  /** Returns whether it carries both directions, as only a socket does. */
  default boolean isDuplex() {
    return reads() && writes();
  }
}

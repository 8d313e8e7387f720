package io.pollux.core;

import java.io.IOException;

/** Hears what happens on a {@link UdpSocket}. Its methods run on the loop, and must not block. */
@FunctionalInterface
public interface DatagramHandler {
  /**
   * Borrows {@code datagram} until this call returns. An exception is {@linkplain
   * LoopOptions.Builder#onError reported}, and costs only this datagram.
   */
  void onDatagram(Datagram datagram) throws Exception;

  /**
   * One datagram could not be sent, or a connected socket's peer is not there. The socket goes on
   * working. By default this goes to the loop's error handler.
   */
  default void onError(UdpSocket socket, IOException error) throws Exception {
    socket.report("a datagram failed", error);
  }

  /** The loop is shutting down, and waits for this socket to close. By default it is closed. */
  default void onShutdown(UdpSocket socket) throws Exception {
    socket.close();
  }

  /** The socket has been closed. This is called exactly once, and last. */
  default void onClose(UdpSocket socket) {}
}

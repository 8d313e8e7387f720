package io.pollux.core.internal.socket;

import static io.pollux.core.internal.sys.Sys.SOCKETS;

import io.pollux.core.internal.sys.IoBuffer;
import io.pollux.core.internal.sys.SockAddr;
import io.pollux.core.internal.sys.SocketCalls;

/** The conduit of a TCP or Unix socket. All sockets share one. */
final class SocketConduit implements Conduit {
  static final Conduit INSTANCE = new SocketConduit();

  private SocketConduit() {}

  @Override
  public boolean reads() {
    return true;
  }

  @Override
  public boolean writes() {
    return true;
  }

  @Override
  public boolean canBatch() {
    return true;
  }

  @Override
  public boolean canSplice(int fd) {
    return true;
  }

  @Override
  public int read(int fd, IoBuffer memory, int offset, int capacity) {
    return SOCKETS.receive(fd, memory, offset, capacity);
  }

  @Override
  public int write(int fd, IoBuffer memory, int offset, int length) {
    return SOCKETS.send(fd, memory, offset, length);
  }

  @Override
  public void shutDown(int fd) {
    SOCKETS.shutdown(fd, SocketCalls.SHUT_WR); // if the peer is gone, a receive will say so
  }

  @Override
  public void resetOnClose(int fd, boolean on) {
    SOCKETS.resetOnClose(fd, on);
  }

  @Override
  public int peek(int fd) {
    int unread = unreadBytes(fd);
    return unread < 0 ? SOCKETS.peek(fd) : unread;
  }

  @Override
  public boolean hasEndToDeliver() {
    return false;
  }

  @Override
  public void whenSafeToDrain(Runnable drain) {
    drain.run();
  }

  @Override
  public String describePeer(byte[] remote) {
    return SockAddr.describe(remote);
  }
}

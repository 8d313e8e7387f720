package io.pollux.core.internal.stream;

import io.pollux.linux.Descriptors;
import io.pollux.linux.Errno;
import io.pollux.linux.SockAddr;
import io.pollux.linux.SocketOption;
import io.pollux.linux.Sockets;
import java.io.IOException;
import java.net.SocketAddress;

/** A bound, listening descriptor. Every method is for any thread. */
public final class ListeningSocket {
  final int fd;
  private final byte[] address;
  private boolean closed;

  private ListeningSocket(int fd) throws IOException {
    this.fd = fd;
    Errno.check(Sockets.localName(fd), "getsockname");
    address = Sockets.lastAddress();
  }

  public static ListeningSocket bind(SocketAddress where, ListenSettings settings)
      throws IOException {
    byte[] address = SockAddr.encode(where);
    int family = SockAddr.family(address);
    String call = "listen on " + SockAddr.describe(address);
    int fd = Errno.check(Sockets.open(family, Sockets.SOCK_STREAM), call);
    try {
      Errno.check(SocketOption.SO_REUSEADDR.set(fd, 1), call);
      if (settings.reusePort()) {
        Errno.check(SocketOption.SO_REUSEPORT.set(fd, 1), call);
      }
      if (family == Sockets.AF_INET6) {
        Errno.check(SocketOption.IPV6_V6ONLY.set(fd, settings.ipv6Only() ? 1 : 0), call);
      }
      settings.stream().socket().applyTo(fd, family);
      Errno.check(Sockets.bind(fd, address), call);
      Errno.check(Sockets.listen(fd, settings.backlog()), call);
      return new ListeningSocket(fd);
    } catch (IOException e) {
      Descriptors.close(fd);
      throw e;
    }
  }

  public SocketAddress address() {
    return SockAddr.decode(address);
  }

  /** Frees the address at once, though only the loop may close the descriptor. */
  synchronized void stopListening() {
    if (!closed) {
      Sockets.shutdown(fd, Sockets.SHUT_RD);
    }
  }

  synchronized void close() {
    if (!closed) {
      closed = true;
      Descriptors.close(fd);
    }
  }

  @Override
  public String toString() {
    return "listener on " + SockAddr.describe(address);
  }
}

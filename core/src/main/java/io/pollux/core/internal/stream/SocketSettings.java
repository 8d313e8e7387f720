package io.pollux.core.internal.stream;

import io.pollux.linux.Errno;
import io.pollux.linux.SocketOption;
import io.pollux.linux.Sockets;
import java.io.IOException;

/** A stream socket's kernel options. A zero leaves the system's default in place. */
public record SocketSettings(
    boolean noDelay,
    int sendBufferBytes,
    int receiveBufferBytes,
    int keepAliveIdleSeconds,
    int keepAliveIntervalSeconds,
    int keepAliveProbes,
    int userTimeoutMillis,
    int trafficClass) {

  /** Accepted sockets inherit all of these from their listener, at no cost per connection. */
  void applyTo(int fd, int family) throws IOException {
    set(fd, SocketOption.SO_SNDBUF, sendBufferBytes);
    set(fd, SocketOption.SO_RCVBUF, receiveBufferBytes);
    set(fd, SocketOption.TCP_NODELAY, noDelay ? 1 : 0);
    set(fd, SocketOption.SO_KEEPALIVE, keepAliveProbes > 0 ? 1 : 0);
    set(fd, SocketOption.TCP_KEEPIDLE, keepAliveIdleSeconds);
    set(fd, SocketOption.TCP_KEEPINTVL, keepAliveIntervalSeconds);
    set(fd, SocketOption.TCP_KEEPCNT, keepAliveProbes);
    set(fd, SocketOption.TCP_USER_TIMEOUT, userTimeoutMillis);
    set(fd, SocketOption.IP_TOS, trafficClass); // an IPv6 socket can have IPv4 peers too
    if (family == Sockets.AF_INET6) {
      set(fd, SocketOption.IPV6_TCLASS, trafficClass);
    }
  }

  private static void set(int fd, SocketOption option, int value) throws IOException {
    if (value != 0) {
      Errno.check(option.set(fd, value), "setsockopt " + option);
    }
  }
}

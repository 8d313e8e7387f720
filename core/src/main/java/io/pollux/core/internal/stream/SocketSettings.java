package io.pollux.core.internal.stream;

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

  /** Accepted TCP sockets inherit all of these from their listener, at no cost per connection. */
  public void applyTo(int fd, int family) throws IOException {
    SocketOption.SO_SNDBUF.requireUnlessZero(fd, sendBufferBytes);
    SocketOption.SO_RCVBUF.requireUnlessZero(fd, receiveBufferBytes);
    if (family == Sockets.AF_UNIX) {
      return;
    }
    if (noDelay) {
      SocketOption.TCP_NODELAY.set(fd, 1); // on by default, so a refusal must cost only latency
    }
    SocketOption.SO_KEEPALIVE.requireUnlessZero(fd, keepAliveProbes > 0 ? 1 : 0);
    SocketOption.TCP_KEEPIDLE.requireUnlessZero(fd, keepAliveIdleSeconds);
    SocketOption.TCP_KEEPINTVL.requireUnlessZero(fd, keepAliveIntervalSeconds);
    SocketOption.TCP_KEEPCNT.requireUnlessZero(fd, keepAliveProbes);
    SocketOption.TCP_USER_TIMEOUT.requireUnlessZero(fd, userTimeoutMillis);
    SocketOption.IP_TOS.requireUnlessZero(fd, trafficClass); // an IPv6 socket has IPv4 peers too
    if (family == Sockets.AF_INET6) {
      SocketOption.IPV6_TCLASS.requireUnlessZero(fd, trafficClass);
    }
  }
}

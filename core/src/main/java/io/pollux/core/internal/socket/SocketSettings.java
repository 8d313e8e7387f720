package io.pollux.core.internal.socket;

import io.pollux.core.internal.sys.SockAddr;
import io.pollux.core.internal.sys.SocketOption;
import java.io.IOException;

/** A stream socket's kernel options. A zero leaves the system's default in place. */
public record SocketSettings(
    boolean noDelay,
    int sendBufferBytes,
    int receiveBufferBytes,
    KeepAlive keepAlive,
    int userTimeoutMillis,
    int trafficClass) {

  /**
   * The probes of a quiet connection.
   *
   * @param required whether the user has set them; the default ones are left out if they are
   *     refused
   */
  public record KeepAlive(int idleSeconds, int intervalSeconds, int probes, boolean required) {
    void applyTo(int fd) throws IOException {
      set(fd, SocketOption.SO_KEEPALIVE, 1);
      set(fd, SocketOption.TCP_KEEPIDLE, idleSeconds);
      set(fd, SocketOption.TCP_KEEPINTVL, intervalSeconds);
      set(fd, SocketOption.TCP_KEEPCNT, probes);
    }

    private void set(int fd, SocketOption option, int value) throws IOException {
      if (required) {
        option.require(fd, value);
      } else {
        option.set(fd, value);
      }
    }
  }

  /** Accepted TCP sockets inherit all of these from their listener, at no cost per connection. */
  public void applyTo(int fd, int family) throws IOException {
    SocketOption.SO_SNDBUF.requireUnlessZero(fd, sendBufferBytes);
    SocketOption.SO_RCVBUF.requireUnlessZero(fd, receiveBufferBytes);
    if (family == SockAddr.AF_UNIX) {
      return;
    }
    if (noDelay) {
      SocketOption.TCP_NODELAY.set(fd, 1); // on by default, so a refusal must cost only latency
    }
    keepAlive.applyTo(fd);
    SocketOption.TCP_USER_TIMEOUT.requireUnlessZero(fd, userTimeoutMillis);
    SocketOption.IP_TOS.requireUnlessZero(fd, trafficClass); // an IPv6 socket has IPv4 peers too
    if (family == SockAddr.AF_INET6) {
      SocketOption.IPV6_TCLASS.requireUnlessZero(fd, trafficClass);
    }
  }
}

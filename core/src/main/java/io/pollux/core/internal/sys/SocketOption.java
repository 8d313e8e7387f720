package io.pollux.core.internal.sys;

import java.io.IOException;

/** The socket options whose value is an int, by their C names. */
public enum SocketOption {
  IPV6_MULTICAST_ALL,
  IPV6_MULTICAST_HOPS,
  IPV6_MULTICAST_IF,
  IPV6_MULTICAST_LOOP,
  IPV6_RECVPKTINFO,
  IPV6_TCLASS,
  IPV6_V6ONLY,
  IP_MULTICAST_ALL,
  IP_MULTICAST_LOOP,
  IP_MULTICAST_TTL,
  IP_PKTINFO,
  IP_TOS,
  SO_ACCEPTCONN,
  SO_BROADCAST,
  SO_ERROR,
  SO_KEEPALIVE,
  SO_RCVBUF,
  SO_REUSEADDR,
  SO_REUSEPORT,
  SO_SNDBUF,
  SO_TYPE,
  TCP_KEEPCNT,
  TCP_KEEPIDLE,
  TCP_KEEPINTVL,
  TCP_NODELAY,
  TCP_USER_TIMEOUT,
  UDP_GRO,
  UDP_SEGMENT;

  /** Returns the value, or -errno. */
  public int get(int fd) {
    return Sys.SOCKETS.getOption(fd, this);
  }

  public int set(int fd, int value) {
    return Sys.SOCKETS.setOption(fd, this, value);
  }

  /** Like {@link #set}, but throws unless the option has that value anyway. */
  public void require(int fd, int value) throws IOException {
    int result = set(fd, value);
    if (result < 0 && get(fd) != value) {
      throw Errno.exception(-result, "setsockopt " + this);
    }
  }

  /** Like {@link #require}, but a zero leaves the system's default in place. */
  public void requireUnlessZero(int fd, int value) throws IOException {
    if (value != 0) {
      require(fd, value);
    }
  }
}

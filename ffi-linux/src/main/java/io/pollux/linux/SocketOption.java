package io.pollux.linux;

/** The socket options that Pollux uses, each with its level. */
public enum SocketOption {
  // <sys/socket.h>
  SO_REUSEADDR(Sockets.SOL_SOCKET, 2),
  SO_TYPE(Sockets.SOL_SOCKET, 3),
  SO_ERROR(Sockets.SOL_SOCKET, 4),
  SO_BROADCAST(Sockets.SOL_SOCKET, 6),
  SO_SNDBUF(Sockets.SOL_SOCKET, 7),
  SO_RCVBUF(Sockets.SOL_SOCKET, 8),
  SO_KEEPALIVE(Sockets.SOL_SOCKET, 9),
  SO_NO_CHECK(Sockets.SOL_SOCKET, 11),
  SO_LINGER(Sockets.SOL_SOCKET, 13),
  SO_REUSEPORT(Sockets.SOL_SOCKET, 15),
  SO_PEERCRED(Sockets.SOL_SOCKET, 17),
  SO_ACCEPTCONN(Sockets.SOL_SOCKET, 30),
  SO_MEMINFO(Sockets.SOL_SOCKET, 55),

  // <netinet/tcp.h>
  TCP_NODELAY(Sockets.IPPROTO_TCP, 1),
  TCP_KEEPIDLE(Sockets.IPPROTO_TCP, 4),
  TCP_KEEPINTVL(Sockets.IPPROTO_TCP, 5),
  TCP_KEEPCNT(Sockets.IPPROTO_TCP, 6),
  TCP_USER_TIMEOUT(Sockets.IPPROTO_TCP, 18),

  // <netinet/udp.h>
  UDP_SEGMENT(Sockets.IPPROTO_UDP, 103),
  UDP_GRO(Sockets.IPPROTO_UDP, 104),
  // <netinet/in.h>
  IP_TOS(Sockets.IPPROTO_IP, 1),
  IP_PKTINFO(Sockets.IPPROTO_IP, 8),
  IP_MULTICAST_IF(Sockets.IPPROTO_IP, 32),
  IP_MULTICAST_TTL(Sockets.IPPROTO_IP, 33),
  IP_MULTICAST_LOOP(Sockets.IPPROTO_IP, 34),
  IP_MULTICAST_ALL(Sockets.IPPROTO_IP, 49),
  IPV6_MULTICAST_IF(Sockets.IPPROTO_IPV6, 17),
  IPV6_MULTICAST_HOPS(Sockets.IPPROTO_IPV6, 18),
  IPV6_MULTICAST_LOOP(Sockets.IPPROTO_IPV6, 19),
  IPV6_V6ONLY(Sockets.IPPROTO_IPV6, 26),
  IPV6_MULTICAST_ALL(Sockets.IPPROTO_IPV6, 29),
  IPV6_RECVPKTINFO(Sockets.IPPROTO_IPV6, 49),
  IPV6_PKTINFO(Sockets.IPPROTO_IPV6, 50),
  IPV6_TCLASS(Sockets.IPPROTO_IPV6, 67);

  final int level;
  final int number;

  SocketOption(int level, int number) {
    this.level = level;
    this.number = number;
  }

  /** setsockopt(2), for an option whose value is an int. */
  public int set(int fd, int value) {
    try (Scratch scratch = Scratch.borrow()) {
      scratch.bytes.putInt(0, value);
      return set(fd, scratch, Integer.BYTES);
    }
  }

  /** setsockopt(2), for an option whose value is a struct. */
  int set(int fd, Scratch value, int length) {
    return Syscall.SETSOCKOPT.call(fd, level, number, value.address, length, 0);
  }

  /** getsockopt(2), for an option whose value is an int that is not negative. */
  public int get(int fd) {
    try (Scratch scratch = Scratch.borrow()) {
      int result = get(fd, scratch, Integer.BYTES);
      return result < 0 ? result : scratch.bytes.getInt(0);
    }
  }

  /** getsockopt(2), for an option whose value is a struct. */
  int get(int fd, Scratch value, int length) {
    value.bytes.putInt(length, length);
    return Syscall.GETSOCKOPT.call(fd, level, number, value.address, value.address + length, 0);
  }
}

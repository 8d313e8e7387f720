package io.pollux.linux;

import java.io.IOException;

/**
 * Socket calls. Every socket made here is non-blocking and close-on-exec. Addresses are in the
 * kernel's form: see {@link SockAddr}.
 */
public final class Sockets {
  // <sys/socket.h>
  public static final int AF_UNIX = 1;
  public static final int AF_INET = 2;
  public static final int AF_INET6 = 10;
  public static final int SOCK_STREAM = 1;
  public static final int SOCK_DGRAM = 2;
  public static final int SHUT_RD = 0;
  public static final int SHUT_WR = 1;
  static final int SOL_SOCKET = 1;

  static final int MSG_PEEK = 0x2;
  static final int MSG_DONTWAIT = 0x40;
  static final int MSG_NOSIGNAL = 0x4000;

  // <netinet/in.h>
  static final int IPPROTO_IP = 0;
  static final int IPPROTO_TCP = 6;
  static final int IPPROTO_UDP = 17;
  static final int IPPROTO_IPV6 = 41;
  static final int MCAST_JOIN_GROUP = 42;
  static final int MCAST_LEAVE_GROUP = 45;

  // <linux/sockios.h>
  static final int SIOCOUTQ = 0x5411;
  static final int SIOCINQ = 0x541B;

  // <linux/sock_diag.h>
  static final int SK_MEMINFO_WMEM_ALLOC = 2;
  static final int SK_MEMINFO_WMEM_QUEUED = 5;
  static final int SK_MEMINFO_DROPS = 8;

  private static final int CREATION_FLAGS = Descriptors.O_NONBLOCK | Descriptors.O_CLOEXEC;

  /** Where a call's {@code socklen_t} lies in the scratch memory: right after the address. */
  private static final int LENGTH_OFFSET = SockAddr.MAX_BYTES;

  private static final byte[] NO_ADDRESS = {};

  /** A call's result or -errno, and the address that it gave: empty if it failed. */
  @SuppressWarnings("ArrayRecordComponent") // never compared
  public record Named(int result, byte[] address) {}

  private Sockets() {}

  public static int open(int family, int type) {
    return Syscall.SOCKET.call(family, type | CREATION_FLAGS, 0);
  }

  /** socketpair(2): stores two connected Unix stream sockets in {@code fds}. */
  public static int pair(int[] fds) {
    try (Scratch scratch = Scratch.borrow()) {
      int result =
          Syscall.SOCKETPAIR.call(AF_UNIX, SOCK_STREAM | CREATION_FLAGS, 0, scratch.address);
      fds[0] = scratch.bytes.getInt(0);
      fds[1] = scratch.bytes.getInt(Integer.BYTES);
      return result;
    }
  }

  public static int bind(int fd, byte[] address) {
    return callWithAddress(Syscall.BIND, fd, address);
  }

  public static int connect(int fd, byte[] address) {
    return callWithAddress(Syscall.CONNECT, fd, address);
  }

  public static int listen(int fd, int backlog) {
    return Syscall.LISTEN.call(fd, backlog);
  }

  /** accept4(2). Gives the new descriptor, and its peer's address. */
  public static Named accept(int fd) {
    return callForAddress(Syscall.ACCEPT4, fd, CREATION_FLAGS);
  }

  /** getsockname(2). */
  public static Named localName(int fd) {
    return callForAddress(Syscall.GETSOCKNAME, fd, 0);
  }

  /** Returns a bound socket's address. The kernel need not tell unless it chose the port. */
  public static byte[] boundName(int fd, byte[] asked) throws IOException {
    Named name = localName(fd);
    if (name.result() < 0 && (SockAddr.port(asked) != 0 || SockAddr.family(asked) == AF_UNIX)) {
      return asked;
    }
    Errno.check(name.result(), "getsockname");
    return name.address();
  }

  /** recv(2). Returns the bytes read, or 0 at the end of the stream. */
  public static int receive(int fd, long address, int capacity) {
    return Syscall.RECVFROM.call(fd, address, capacity, MSG_DONTWAIT);
  }

  /** send(2), without SIGPIPE. Returns the bytes that the kernel took. */
  public static int send(int fd, long address, int length) {
    return Syscall.SENDTO.call(fd, address, length, MSG_DONTWAIT | MSG_NOSIGNAL);
  }

  /** sendfile(2). It has no flag against SIGPIPE, a signal that the JVM ignores. */
  public static int sendFile(int fd, int fileFd, long position, int length) {
    try (Scratch scratch = Scratch.borrow()) {
      scratch.bytes.putLong(0, position);
      return Syscall.SENDFILE.call(fd, fileFd, scratch.address, length);
    }
  }

  public static int shutdown(int fd, int how) {
    return Syscall.SHUTDOWN.call(fd, how);
  }

  /** Makes closing the socket drop its unsent bytes and reset the connection. */
  public static int resetOnClose(int fd, boolean on) {
    // struct linger { int l_onoff; int l_linger; }
    try (Scratch scratch = Scratch.borrow()) {
      scratch.bytes.putInt(0, on ? 1 : 0).putInt(4, 0);
      return SocketOption.SO_LINGER.set(fd, scratch, 8);
    }
  }

  /** Stores the process, user and group ids of a Unix socket's peer in {@code ids}. */
  public static int peerCredentials(int fd, int[] ids) {
    // struct ucred { pid_t pid; uid_t uid; gid_t gid; }
    try (Scratch scratch = Scratch.borrow()) {
      int result = SocketOption.SO_PEERCRED.get(fd, scratch, 3 * Integer.BYTES);
      scratch.bytes.asIntBuffer().get(ids);
      return result;
    }
  }

  /** Joins or leaves a multicast group of either family. */
  public static int setMembership(int fd, byte[] group, int interfaceIndex, boolean member) {
    // struct group_req { u32 gr_interface; struct sockaddr_storage gr_group; }
    try (Scratch scratch = Scratch.borrow()) {
      scratch.bytes.putInt(0, interfaceIndex);
      SockAddr.put(scratch.bytes, Long.BYTES, group);
      int level = SockAddr.family(group) == AF_INET ? IPPROTO_IP : IPPROTO_IPV6;
      int option = member ? MCAST_JOIN_GROUP : MCAST_LEAVE_GROUP;
      return Syscall.SETSOCKOPT.call(
          fd, level, option, scratch.address, Long.BYTES + SockAddr.MAX_BYTES, 0);
    }
  }

  /** Chooses the interface by which IPv4 multicast leaves. */
  public static int setMulticastInterface(int fd, int interfaceIndex) {
    // struct ip_mreqn { struct in_addr imr_multiaddr, imr_address; int imr_ifindex; }
    try (Scratch scratch = Scratch.borrow()) {
      scratch.bytes.putLong(0, 0).putInt(8, interfaceIndex);
      return SocketOption.IP_MULTICAST_IF.set(fd, scratch, 12);
    }
  }

  /** Returns how many received bytes wait in the kernel, or -errno. */
  public static int unreadBytes(int fd) {
    return queueSize(fd, SIOCINQ);
  }

  /** Like a {@link #receive} of one byte that leaves it there. It does take a pending error. */
  public static int peek(int fd) {
    try (Scratch scratch = Scratch.borrow()) {
      return Syscall.RECVFROM.call(fd, scratch.address, 1, MSG_PEEK | MSG_DONTWAIT);
    }
  }

  /**
   * Returns how many sent bytes the peer has not acknowledged, or -errno. Where ioctl is refused it
   * is the memory that they take, which is somewhat more, and is zero at the same time.
   */
  public static int unacknowledgedBytes(int fd) {
    int bytes = queueSize(fd, SIOCOUTQ);
    return bytes >= 0 ? bytes : sendMemory(fd);
  }

  /** Returns how many arriving packets the kernel has dropped, which wraps at 32 bits. */
  public static long drops(int fd) {
    try (Scratch scratch = Scratch.borrow()) {
      int result = SocketOption.SO_MEMINFO.get(fd, scratch, (SK_MEMINFO_DROPS + 1) * Integer.BYTES);
      return result < 0
          ? result
          : Integer.toUnsignedLong(scratch.bytes.getInt(SK_MEMINFO_DROPS * Integer.BYTES));
    }
  }

  private static int sendMemory(int fd) {
    try (Scratch scratch = Scratch.borrow()) {
      int result =
          SocketOption.SO_MEMINFO.get(fd, scratch, (SK_MEMINFO_WMEM_QUEUED + 1) * Integer.BYTES);
      int ofTcp = scratch.bytes.getInt(SK_MEMINFO_WMEM_QUEUED * Integer.BYTES);
      int ofUnix = scratch.bytes.getInt(SK_MEMINFO_WMEM_ALLOC * Integer.BYTES);
      return result < 0 ? result : Math.max(ofTcp, ofUnix);
    }
  }

  private static int queueSize(int fd, int request) {
    try (Scratch scratch = Scratch.borrow()) {
      int result = Syscall.IOCTL.call(fd, request, scratch.address);
      return result < 0 ? result : scratch.bytes.getInt(0);
    }
  }

  private static int callWithAddress(Syscall syscall, int fd, byte[] address) {
    try (Scratch scratch = Scratch.borrow()) {
      return syscall.call(fd, scratch.address, SockAddr.put(scratch.bytes, 0, address));
    }
  }

  private static Named callForAddress(Syscall syscall, int fd, int flags) {
    try (Scratch scratch = Scratch.borrow()) {
      scratch.bytes.putInt(LENGTH_OFFSET, SockAddr.MAX_BYTES);
      int result = syscall.call(fd, scratch.address, scratch.address + LENGTH_OFFSET, flags);
      int length = scratch.bytes.getInt(LENGTH_OFFSET);
      return new Named(result, result < 0 ? NO_ADDRESS : SockAddr.copyOf(scratch.bytes, 0, length));
    }
  }
}

package io.pollux.linux;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The control messages that tell, or choose, a datagram's local address and the size of its
 * segments: ip(7), ipv6(7) and udp(7).
 */
final class PacketInfo {
  private static final int V4_SPACE = 32;
  private static final int V6_SPACE = 40;
  private static final int SEGMENT_SPACE = 24;

  /** An IPv6 socket gets both kinds with an IPv4 datagram. */
  static final int BYTES_MAX = V4_SPACE + V6_SPACE + SEGMENT_SPACE;

  /** {@code struct cmsghdr}, which its data follows. */
  static final class Control {
    static final int CMSG_LEN = 0;
    static final int CMSG_LEVEL = 8;
    static final int CMSG_TYPE = 12;
    static final int BYTES = 16;

    private Control() {}
  }

  /** {@code struct in_pktinfo} */
  static final class V4 {
    static final int IPI_IFINDEX = 0;
    static final int IPI_SPEC_DST = 4;
    static final int IPI_ADDR = 8;
    static final int BYTES = 12;

    private V4() {}
  }

  /** {@code struct in6_pktinfo} */
  static final class V6 {
    static final int IPI6_ADDR = 0;
    static final int IPI6_IFINDEX = 16;
    static final int BYTES = 20;

    private V6() {}
  }

  private PacketInfo() {}

  /** Writes a message that makes a datagram leave from {@code source}, and returns its size. */
  static int put(ByteBuffer memory, int at, byte[] source) {
    int data = at + Control.BYTES;
    if (SockAddr.family(source) == Sockets.AF_INET) {
      putHeader(memory, at, SocketOption.IP_PKTINFO, V4.BYTES);
      memory
          .putInt(data + V4.IPI_IFINDEX, 0)
          .put(data + V4.IPI_SPEC_DST, source, SockAddr.IN_ADDR, 4);
      return V4_SPACE;
    }
    putHeader(memory, at, SocketOption.IPV6_PKTINFO, V6.BYTES);
    memory
        .put(data + V6.IPI6_ADDR, source, SockAddr.IN6_ADDR, 16)
        .put(data + V6.IPI6_IFINDEX, source, SockAddr.IN6_SCOPE_ID, 4);
    return V6_SPACE;
  }

  /** Writes a message that has the kernel cut a send into datagrams, and returns its size. */
  static int putSegmentBytes(ByteBuffer memory, int at, int bytes) {
    putHeader(memory, at, SocketOption.UDP_SEGMENT, Short.BYTES);
    memory.putShort(at + Control.BYTES, (short) bytes);
    return SEGMENT_SPACE;
  }

  /** Returns the size of the datagrams that the kernel has joined, or zero if this is only one. */
  static int readSegmentBytes(ByteBuffer memory, int start, int end) {
    for (int at = start; at < end; at = next(memory, at)) {
      if (isKind(memory, at, SocketOption.UDP_GRO)) {
        return memory.getInt(at + Control.BYTES);
      }
    }
    return 0;
  }

  private static int next(ByteBuffer memory, int at) {
    return at + ((memory.getInt(at + Control.CMSG_LEN) + 7) & ~7);
  }

  private static void putHeader(ByteBuffer memory, int at, SocketOption kind, int dataBytes) {
    memory
        .putLong(at + Control.CMSG_LEN, Control.BYTES + dataBytes)
        .putInt(at + Control.CMSG_LEVEL, kind.level)
        .putInt(at + Control.CMSG_TYPE, kind.number);
  }

  /**
   * Replaces all but the port of {@code address} with where the datagram was sent or, which differs
   * for broadcast and multicast, where a reply should leave from. Returns false if nothing tells.
   */
  static boolean read(ByteBuffer memory, int start, int end, byte[] address, boolean forReply) {
    boolean found = false;
    for (int at = start; at < end; at = next(memory, at)) {
      int data = at + Control.BYTES;
      if (isKind(memory, at, SocketOption.IP_PKTINFO)) {
        clear(address, Sockets.AF_INET);
        memory.get(data + (forReply ? V4.IPI_SPEC_DST : V4.IPI_ADDR), address, SockAddr.IN_ADDR, 4);
        return true;
      }
      if (isKind(memory, at, SocketOption.IPV6_PKTINFO)) {
        readV6(memory, data, address, forReply);
        found = true;
      }
    }
    return found;
  }

  private static void readV6(ByteBuffer memory, int data, byte[] address, boolean forReply) {
    clear(address, Sockets.AF_INET6);
    byte first = memory.get(data + V6.IPI6_ADDR);
    boolean multicast = first == (byte) 0xff;
    if (!(multicast && forReply)) {
      memory.get(data + V6.IPI6_ADDR, address, SockAddr.IN6_ADDR, 16);
    }
    if (first == (byte) 0xfe) { // link-local, which means nothing without its interface
      memory.get(data + V6.IPI6_IFINDEX, address, SockAddr.IN6_SCOPE_ID, 4);
    }
  }

  private static boolean isKind(ByteBuffer memory, int at, SocketOption kind) {
    return memory.getInt(at + Control.CMSG_LEVEL) == kind.level
        && memory.getInt(at + Control.CMSG_TYPE) == kind.number;
  }

  private static void clear(byte[] address, int family) {
    address[0] = (byte) family;
    Arrays.fill(address, SockAddr.IN_ADDR, address.length, (byte) 0);
  }
}

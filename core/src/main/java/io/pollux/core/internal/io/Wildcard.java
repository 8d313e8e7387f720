package io.pollux.core.internal.io;

import static io.pollux.core.internal.sys.Sys.DESCRIPTORS;
import static io.pollux.core.internal.sys.Sys.SOCKETS;

import io.pollux.core.internal.sys.Errno;
import io.pollux.core.internal.sys.SockAddr;
import io.pollux.core.internal.sys.SocketCalls;
import io.pollux.core.internal.sys.SocketOption;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;

/**
 * The address of {@code new InetSocketAddress(port)}, which names no IP version and so means both.
 * It equals {@code 0.0.0.0}, which means IPv4 alone when it is written out. The JDK has one object
 * for the former, and that tells them apart.
 */
public final class Wildcard {
  private static final InetAddress UNNAMED = new InetSocketAddress(0).getAddress();

  private Wildcard() {}

  @SuppressWarnings("ReferenceEquality")
  public static boolean isUnnamed(SocketAddress address) {
    return address instanceof InetSocketAddress inet && inet.getAddress() == UNNAMED;
  }

  /** Returns the wildcard of {@code family}, with the port of {@code address}. */
  public static byte[] of(int family, byte[] address) {
    byte[] wildcard = SockAddr.unspecified(family);
    SockAddr.setPort(wildcard, SockAddr.port(address));
    return wildcard;
  }

  /**
   * Returns what to bind for an unnamed {@code address}: {@code ::}, which can take both versions,
   * unless this process has no IPv6.
   */
  public static byte[] toBind(byte[] address, boolean ipv6Only) {
    return of(ipv6Only || hasIpv6() ? SockAddr.AF_INET6 : SockAddr.AF_INET, address);
  }

  /** Any other failure, such as a lack of descriptors, is for the real socket to report. */
  private static boolean hasIpv6() {
    if (Boolean.getBoolean("java.net.preferIPv4Stack")) {
      return false;
    }
    int fd = SOCKETS.open(SockAddr.AF_INET6, SocketCalls.SOCK_STREAM);
    if (fd >= 0) {
      DESCRIPTORS.close(fd);
    }
    return fd != -Errno.EAFNOSUPPORT && !Errno.isRefusal(-fd);
  }

  /** Names what {@link #toBind} has given, for an error: a port may be taken in either version. */
  public static String describe(byte[] wildcard, boolean ipv6Only) {
    return SockAddr.family(wildcard) == SockAddr.AF_INET6 && !ipv6Only
        ? SockAddr.describe(of(SockAddr.AF_INET, wildcard)) + " and " + SockAddr.describe(wildcard)
        : SockAddr.describe(wildcard);
  }

  /** Sets whether an IPv6 socket leaves IPv4 out. Most systems take both without being asked. */
  public static void setIpv6Only(int fd, boolean on) throws IOException {
    if (on || SocketOption.IPV6_V6ONLY.get(fd) == 1) {
      SocketOption.IPV6_V6ONLY.require(fd, on ? 1 : 0);
    } else {
      SocketOption.IPV6_V6ONLY.set(fd, 0);
    }
  }

  /** Returns {@code bound} as it was asked for, so that binding it again means the same. */
  public static SocketAddress asAsked(SocketAddress asked, SocketAddress bound) {
    return isUnnamed(asked)
            && bound instanceof InetSocketAddress inet
            && inet.getAddress().isAnyLocalAddress()
        ? new InetSocketAddress(inet.getPort())
        : bound;
  }
}

package io.pollux.core.internal.io;

import io.pollux.linux.SockAddr;
import io.pollux.linux.Sockets;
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

  /** Opens a socket on an address in the kernel's form. */
  public interface Binder<T> {
    T bind(byte[] address) throws IOException;
  }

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

  /** Binds {@code ::}, which takes both versions, or else the wildcard that was given. */
  public static <T> T bindBothVersions(byte[] wildcard, Binder<T> binder) throws IOException {
    if (!Boolean.getBoolean("java.net.preferIPv4Stack")) {
      try {
        return binder.bind(of(Sockets.AF_INET6, wildcard));
      } catch (IOException _) {
        // IPv6 is absent, or its side of the port is taken. Any other failure will come again.
      }
    }
    return binder.bind(wildcard);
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

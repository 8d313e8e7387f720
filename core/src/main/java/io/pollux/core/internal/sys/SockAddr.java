package io.pollux.core.internal.sys;

import java.io.IOException;
import java.net.SocketAddress;
import java.net.SocketException;
import org.jspecify.annotations.Nullable;

/**
 * Addresses as byte arrays, which take a quarter of the heap of the JDK's. Every system uses
 * Linux's form. It calls no system.
 */
public final class SockAddr {
  public static final int AF_UNIX = io.pollux.linux.Sockets.AF_UNIX;
  public static final int AF_INET = io.pollux.linux.Sockets.AF_INET;
  public static final int AF_INET6 = io.pollux.linux.Sockets.AF_INET6;
  public static final int IN6_BYTES = io.pollux.linux.SockAddr.IN6_BYTES;

  private SockAddr() {}

  public static int family(byte[] address) {
    return io.pollux.linux.SockAddr.family(address);
  }

  /** Returns zero for a Unix address. */
  public static int port(byte[] address) {
    return io.pollux.linux.SockAddr.port(address);
  }

  public static void setPort(byte[] address, int port) {
    io.pollux.linux.SockAddr.setPort(address, port);
  }

  /** Returns a wildcard with port 0, or no name. */
  public static byte[] unspecified(int family) {
    return io.pollux.linux.SockAddr.unspecified(family);
  }

  public static byte[] encode(SocketAddress address) throws IOException {
    return io.pollux.linux.SockAddr.encode(address);
  }

  public static byte[] encodeAbstract(byte[] name) throws SocketException {
    return io.pollux.linux.SockAddr.encodeAbstract(name);
  }

  public static SocketAddress decode(byte[] address) {
    return io.pollux.linux.SockAddr.decode(address);
  }

  /** Returns null if this is not an abstract Unix address. */
  public static byte @Nullable [] abstractName(byte[] address) {
    return io.pollux.linux.SockAddr.abstractName(address);
  }

  /** Returns the address as people write it. */
  public static String describe(byte[] address) {
    return io.pollux.linux.SockAddr.describe(address);
  }
}

package io.pollux.core;

import static java.util.Objects.requireNonNull;

import io.pollux.core.internal.io.Wildcard;
import io.pollux.core.internal.sys.SockAddr;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;

/** The conversion of the API's addresses to the system's form, and back. */
final class Addresses {
  private Addresses() {}

  static byte[] encode(SocketAddress address) throws IOException {
    return requireNonNull(address, "address") instanceof UnixAbstractAddress unix
        ? SockAddr.encodeAbstract(unix.name())
        : SockAddr.encode(address);
  }

  /** Encodes the address to connect from. One that names no IP version takes its peer's. */
  static byte[] encodeLocal(SocketAddress local, SocketAddress peer) throws IOException {
    return Wildcard.isUnnamed(local) && peer instanceof InetSocketAddress
        ? Wildcard.of(SockAddr.family(encode(peer)), encode(local))
        : encode(local);
  }

  static SocketAddress decode(byte[] address) {
    byte[] name = SockAddr.abstractName(address);
    return name == null ? SockAddr.decode(address) : UnixAbstractAddress.of(name);
  }

  /** Returns zero for an address that has none. */
  static int port(SocketAddress address) {
    return address instanceof InetSocketAddress inet ? inet.getPort() : 0;
  }
}

package io.pollux.scheduler.internal;

import java.net.InetSocketAddress;
import java.net.SocketAddress;

/** Addresses, as users' stats and errors show them. */
public final class AddressNames {
  private AddressNames() {}

  /** Like {@link #nameOf}, with the IP address of one that has a name too. */
  public static String numericNameOf(InetSocketAddress address) {
    return nameOf(
        address.isUnresolved()
            ? address
            : InetSocketAddress.createUnresolved(
                address.getAddress().getHostAddress(), address.getPort()));
  }

  public static String nameOf(SocketAddress address) {
    if (!(address instanceof InetSocketAddress inet)) {
      return address.toString();
    }
    String host = inet.getHostString();
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + inet.getPort();
  }
}

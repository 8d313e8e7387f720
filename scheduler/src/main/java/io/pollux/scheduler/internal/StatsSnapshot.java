package io.pollux.scheduler.internal;

import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.Map;

/** What a server or a pool is doing at one moment. */
public record StatsSnapshot(
    String name,
    int connections,
    int inFlight,
    int waiting,
    long replies,
    long streams,
    int openStreams,
    Map<String, Long> failures) {

  /** Like {@link #nameOf}, with the IP address of one that has a name too. */
  public static String numericNameOf(InetSocketAddress address) {
    return nameOf(
        address.isUnresolved()
            ? address
            : InetSocketAddress.createUnresolved(
                address.getAddress().getHostAddress(), address.getPort()));
  }

  /** Returns how users' stats and errors show an address. */
  public static String nameOf(SocketAddress address) {
    if (!(address instanceof InetSocketAddress inet)) {
      return address.toString();
    }
    String host = inet.getHostString();
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + inet.getPort();
  }
}

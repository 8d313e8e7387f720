package io.pollux.core.internal.datagram;

import static io.pollux.core.internal.sys.Sys.SOCKETS;

import io.pollux.core.internal.io.Wildcard;
import io.pollux.core.internal.sys.Errno;
import io.pollux.core.internal.sys.SockAddr;
import io.pollux.core.internal.sys.SocketOption;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a datagram socket. A zero buffer size, traffic class or interface leaves the
 * system's default in place.
 *
 * @param remote the only peer, if the socket is to be connected
 */
public record DatagramSettings(
    @Nullable InetSocketAddress remote,
    int maxDatagramBytes,
    boolean broadcast,
    boolean reuseAddress,
    boolean reusePort,
    boolean ipv6Only,
    int sendBufferBytes,
    int receiveBufferBytes,
    int trafficClass,
    int multicastInterfaceIndex,
    int multicastHops,
    boolean multicastLoopback) {

  /** IPv4's options are set on every socket, since an IPv6 one can have IPv4 peers. */
  void applyTo(int fd, int family, boolean wildcard) throws IOException {
    SocketOption.SO_BROADCAST.requireUnlessZero(fd, broadcast ? 1 : 0);
    SocketOption.SO_REUSEADDR.requireUnlessZero(fd, reuseAddress ? 1 : 0);
    SocketOption.SO_REUSEPORT.requireUnlessZero(fd, reusePort ? 1 : 0);
    SocketOption.SO_SNDBUF.requireUnlessZero(fd, sendBufferBytes);
    SocketOption.SO_RCVBUF.requireUnlessZero(fd, receiveBufferBytes);
    SocketOption.IP_TOS.requireUnlessZero(fd, trafficClass);
    SocketOption.UDP_GRO.set(fd, 1); // without it the kernel cuts a run up, as before Linux 5.0

    SocketOption.IP_PKTINFO.set(fd, wildcard ? 1 : 0); // without it the kernel picks the source
    applyMulticast(fd, SocketOption.IP_MULTICAST_TTL, SocketOption.IP_MULTICAST_LOOP);
    // Else a socket would also hear the groups that others have joined. IPv6 has it from Linux
    // 4.20.
    SocketOption.IP_MULTICAST_ALL.set(fd, 0);
    if (multicastInterfaceIndex != 0) {
      Errno.check(
          SOCKETS.setMulticastInterface(fd, multicastInterfaceIndex), "setsockopt IP_MULTICAST_IF");
    }
    if (family == SockAddr.AF_INET6) {
      Wildcard.setIpv6Only(fd, ipv6Only);
      SocketOption.IPV6_TCLASS.requireUnlessZero(fd, trafficClass);
      SocketOption.IPV6_RECVPKTINFO.set(fd, wildcard ? 1 : 0);
      applyMulticast(fd, SocketOption.IPV6_MULTICAST_HOPS, SocketOption.IPV6_MULTICAST_LOOP);
      SocketOption.IPV6_MULTICAST_IF.requireUnlessZero(fd, multicastInterfaceIndex);
      SocketOption.IPV6_MULTICAST_ALL.set(fd, 0);
    }
  }

  /** The kernel's own defaults are left unsaid, so that unicast works where multicast is absent. */
  private void applyMulticast(int fd, SocketOption hops, SocketOption loopback) throws IOException {
    if (multicastHops != 1) {
      hops.require(fd, multicastHops);
    }
    if (!multicastLoopback) {
      loopback.require(fd, 0);
    }
  }
}

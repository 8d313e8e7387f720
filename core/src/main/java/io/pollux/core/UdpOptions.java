package io.pollux.core;

import static java.util.Objects.requireNonNull;

import io.pollux.core.internal.control.Checks;
import io.pollux.core.internal.datagram.DatagramSettings;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import org.jspecify.annotations.Nullable;

/** Settings of a {@link UdpSocket}. Immutable. */
public final class UdpOptions {
  private static final UdpOptions DEFAULTS = builder().build();

  final DatagramSettings settings;

  private UdpOptions(DatagramSettings settings) {
    this.settings = settings;
  }

  /** Returns the options with every setting at its default. */
  public static UdpOptions defaults() {
    return DEFAULTS;
  }

  /** Returns a builder that starts from the defaults. */
  public static Builder builder() {
    return new Builder();
  }

  /** Builds {@link UdpOptions}. For one thread at a time. */
  public static final class Builder {
    private static final int DATAGRAM_BYTES_MAX = 65535;

    private @Nullable InetSocketAddress remote;
    private int maxDatagramBytes = DATAGRAM_BYTES_MAX;
    private boolean broadcast;
    private boolean reuseAddress;
    private boolean reusePort;
    private boolean ipv6Only;
    private int sendBufferBytes;
    private int receiveBufferBytes;
    private int trafficClass;
    private int multicastInterfaceIndex;
    private int multicastHops = 1;
    private boolean multicastLoopback = true;

    private Builder() {}

    /**
     * Makes {@code peer} the only one that is heard, and whose absence is reported. Default: none.
     */
    public Builder connectTo(InetSocketAddress peer) {
      remote = requireNonNull(peer, "peer");
      return this;
    }

    /** Sets the size at which a received datagram is cut, and flagged. Default: none is cut. */
    public Builder maxDatagramBytes(int bytes) {
      maxDatagramBytes = Checks.inRange(bytes, 1, DATAGRAM_BYTES_MAX, "maxDatagramBytes");
      return this;
    }

    /** Sets whether broadcast addresses may be sent to. Default: off. */
    public Builder broadcast(boolean on) {
      broadcast = on;
      return this;
    }

    /** Sets {@code SO_REUSEADDR}, with which several sockets each hear a group. Default: off. */
    public Builder reuseAddress(boolean on) {
      reuseAddress = on;
      return this;
    }

    /** Sets {@code SO_REUSEPORT}, with which sockets share a port's senders out. Default: off. */
    public Builder reusePort(boolean on) {
      reusePort = on;
      return this;
    }

    /**
     * Sets whether a socket on {@code ::}, or on a bare port, leaves IPv4 out. Default: it takes
     * both.
     */
    public Builder ipv6Only(boolean on) {
      ipv6Only = on;
      return this;
    }

    /** Sets {@code SO_SNDBUF}, past which sends are dropped. Default: the system's. */
    public Builder sendBufferBytes(int bytes) {
      sendBufferBytes = Checks.positive(bytes, "sendBufferBytes");
      return this;
    }

    /** Sets {@code SO_RCVBUF}, past which the kernel drops what arrives. Default: the system's. */
    public Builder receiveBufferBytes(int bytes) {
      receiveBufferBytes = Checks.positive(bytes, "receiveBufferBytes");
      return this;
    }

    /** Sets {@code IP_TOS} or {@code IPV6_TCLASS}. Default: 0. */
    public Builder trafficClass(int value) {
      trafficClass = Checks.inRange(value, 0, 255, "trafficClass");
      return this;
    }

    /** Sets the interface by which multicast leaves. Default: the routing table chooses. */
    public Builder multicastInterface(NetworkInterface leavesBy) {
      multicastInterfaceIndex = leavesBy.getIndex();
      return this;
    }

    /** Sets how far multicast travels. Default: 1, the local network. */
    public Builder multicastHops(int hops) {
      multicastHops = Checks.inRange(hops, 0, 255, "multicastHops");
      return this;
    }

    /** Sets whether this machine hears the multicast that this socket sends. Default: on. */
    public Builder multicastLoopback(boolean on) {
      multicastLoopback = on;
      return this;
    }

    /** Returns the options. */
    public UdpOptions build() {
      return new UdpOptions(
          new DatagramSettings(
              remote,
              maxDatagramBytes,
              broadcast,
              reuseAddress,
              reusePort,
              ipv6Only,
              sendBufferBytes,
              receiveBufferBytes,
              trafficClass,
              multicastInterfaceIndex,
              multicastHops,
              multicastLoopback));
    }
  }
}

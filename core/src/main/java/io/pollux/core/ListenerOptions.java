package io.pollux.core;

import static java.util.Objects.requireNonNull;

import io.pollux.core.internal.connect.ListenSettings;
import io.pollux.core.internal.control.Alpn;
import io.pollux.core.internal.control.Checks;
import java.net.SocketAddress;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Settings of a {@link Listener}. Immutable. */
public final class ListenerOptions {
  static final Predicate<SocketAddress> NOBODY = _ -> false;
  private static final ListenerOptions DEFAULTS = builder().build();

  final ListenSettings settings;
  final @Nullable Tls tls;
  final Predicate<SocketAddress> balancers;
  final @Nullable Alpn alpn;

  private ListenerOptions(
      ListenSettings settings,
      @Nullable Tls tls,
      Predicate<SocketAddress> balancers,
      @Nullable Alpn alpn) {
    this.alpn = alpn;
    this.balancers = balancers;
    this.settings = settings;
    this.tls = tls;
  }

  /** Returns the options with every setting at its default. */
  public static ListenerOptions defaults() {
    return DEFAULTS;
  }

  /** Returns the default options, with TLS. */
  public static ListenerOptions of(ServerTls tls) {
    return DEFAULTS.withTls(tls);
  }

  /** Returns a copy whose connections speak TLS. */
  public ListenerOptions withTls(ServerTls tls) {
    return new ListenerOptions(settings, requireNonNull(tls, "tls"), balancers, alpn);
  }

  /**
   * Not part of the API: Pollux's own protocols use it.
   *
   * @hidden
   */
  @SuppressWarnings("InvalidBlockTag") // Javadoc allows it here
  public ListenerOptions offering(Alpn protocols) {
    return new ListenerOptions(settings, tls, balancers, protocols);
  }

  /**
   * Returns the limit that {@link Builder#maxConnections} set, or that this process has by default.
   */
  public int maxConnections() {
    return settings.connectionLimit();
  }

  /** Returns a builder that starts from the defaults. */
  public static Builder builder() {
    return new Builder();
  }

  /** Builds {@link ListenerOptions}. For one thread at a time. */
  public static final class Builder {
    private ConnectionOptions connections = ConnectionOptions.defaults();
    private int backlog = Integer.MAX_VALUE; // the kernel lowers it to its own limit
    private int maxConnections;
    private boolean reusePort;
    private boolean ipv6Only;
    private @Nullable Set<PosixFilePermission> permissions;

    private Predicate<SocketAddress> balancers = NOBODY;

    private Builder() {}

    /** Sets the options of the accepted connections. */
    public Builder connections(ConnectionOptions options) {
      connections = requireNonNull(options, "options");
      return this;
    }

    /** Sets how many connections may wait to be accepted. Default: {@code net.core.somaxconn}. */
    public Builder backlog(int connections) {
      backlog = Checks.positive(connections, "backlog");
      return this;
    }

    /**
     * Sets how many accepted connections may be open. Further ones are reset at once. Default: the
     * process's descriptor limit less 256, or half of it if that is more.
     */
    public Builder maxConnections(int count) {
      maxConnections = Checks.positive(count, "maxConnections");
      return this;
    }

    /**
     * Sets {@code SO_REUSEPORT}, with which several listeners or processes of one user share a
     * port. Default: off.
     */
    public Builder reusePort(boolean on) {
      reusePort = on;
      return this;
    }

    /**
     * Sets whether a listener on {@code ::}, or on a bare port, leaves IPv4 out. Default: it takes
     * both.
     */
    public Builder ipv6Only(boolean on) {
      ipv6Only = on;
      return this;
    }

    /**
     * Sets who may connect to a Unix socket's file, which takes write permission. They hold before
     * the first connection can be made. Default: as the umask leaves them.
     */
    public Builder permissions(Set<PosixFilePermission> ofSocketFile) {
      permissions = Set.copyOf(ofSocketFile);
      return this;
    }

    /**
     * Sets which peers are balancers that speak the PROXY protocol, version 1 or 2. Each of their
     * connections must begin with its header within 10 s, before any TLS, and then has the
     * addresses that the header names. Other peers are served as they are. Default: none.
     */
    public Builder proxyProtocol(Predicate<SocketAddress> trusted) {
      balancers = requireNonNull(trusted, "trusted");
      return this;
    }

    /** Returns the options. */
    public ListenerOptions build() {
      if (connections.tls instanceof ClientTls) {
        throw new IllegalArgumentException("a listener needs a ServerTls, not a ClientTls");
      }
      return new ListenerOptions(
          new ListenSettings(
              backlog, reusePort, ipv6Only, maxConnections, permissions, connections.settings),
          connections.tls,
          balancers,
          null);
    }
  }
}

package io.pollux.http;

import static java.util.Objects.requireNonNullElse;

import io.pollux.core.ClientTls;
import io.pollux.core.internal.control.Alpn;
import io.pollux.http.internal.Limits;
import io.pollux.http.internal.Origin;
import io.pollux.http.internal.h1.Http1ClientConnection;
import io.pollux.http.internal.h1.ProxyHop;
import io.pollux.http.internal.h2.Http2Alpn;
import io.pollux.http.internal.h2.Http2ClientConnection;
import io.pollux.http.internal.stream.ClientConnection;
import io.pollux.scheduler.Scheduler;
import io.pollux.scheduler.internal.AddressNames;
import io.pollux.scheduler.internal.pool.Pool;
import io.pollux.scheduler.internal.pool.PoolSettings;
import io.pollux.scheduler.internal.pool.PooledConnection;
import java.net.InetSocketAddress;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a client makes its pools and its requests from.
 *
 * @param defaults the fields that each request gets unless it has its own
 * @param maxInflatedBytes zero if responses are not decompressed
 * @param proxy null if origins are reached directly
 * @param http2 whether ALPN offers it
 */
record ClientSettings(
    Scheduler scheduler,
    PoolSettings pools,
    Supplier<ClientTls> tls,
    Limits limits,
    Headers defaults,
    long maxInflatedBytes,
    @Nullable Origin proxy,
    Headers proxyHeaders,
    boolean http2,
    long pingNanos) {

  /**
   * Whom one pool serves.
   *
   * @param address where to connect; null to look the origin's name up
   * @param tunnels whether a proxy must pass bytes, as for TLS or an upgrade
   * @param offersHttp2 whether ALPN does
   */
  record Destination(
      Origin origin, @Nullable InetSocketAddress address, boolean tunnels, boolean offersHttp2) {
    boolean mayMultiplex() {
      return offersHttp2 || origin.h2c();
    }
  }

  /** An upgrade takes a whole connection, so it needs HTTP/1.1. */
  Destination destinationOf(Origin origin, @Nullable InetSocketAddress address, boolean upgrades) {
    return new Destination(
        upgrades ? origin.withoutH2c() : origin,
        address,
        proxy != null && (origin.secure() || origin.h2c() || upgrades),
        http2 && origin.secure() && !upgrades);
  }

  Pool<ClientConnection> newPool(Destination to) {
    Origin origin = to.origin;
    Origin first = requireNonNullElse(proxy, origin);
    ProxyHop hop =
        proxy == null
            ? null
            : new ProxyHop(
                origin, proxyHeaders.fields, to.tunnels, origin.secure() ? tls.get() : null);
    String host = origin.authority();
    return Pool.create(
        scheduler.communicator(),
        first.secure() ? pools.withTls(tls.get()) : pools,
        requireNonNullElse(
            to.address,
            InetSocketAddress.createUnresolved(first.hostWithoutBrackets(), first.port())),
        to.address == null
            ? origin.host() + ":" + origin.port()
            : AddressNames.numericNameOf(to.address),
        to.mayMultiplex() ? Pool.NEGOTIATED : 1,
        pooled -> new Http1ClientConnection(pooled, host, limits, hop, new Versions(this, to)));
  }

  private record Versions(ClientSettings settings, Destination to)
      implements Http1ClientConnection.Versions {
    @Override
    public @Nullable Alpn alpn() {
      return to.offersHttp2 ? Http2Alpn.OFFER : null;
    }

    @Override
    public @Nullable ClientConnection successor(PooledConnection<ClientConnection> pooled) {
      return to.origin.h2c() || Http2Alpn.isChosen(pooled.connection())
          ? new Http2ClientConnection(pooled, to.origin, settings.limits, settings.pingNanos)
          : null;
    }
  }

  Request withDefaults(Request request) {
    return defaults.isEmpty()
        ? request
        : request.withHeaders(Headers.of(request.headers().fields.withDefaults(defaults.fields)));
  }
}

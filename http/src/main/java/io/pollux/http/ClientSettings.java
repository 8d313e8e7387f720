package io.pollux.http;

import static java.util.Objects.requireNonNullElse;

import io.pollux.core.ClientTls;
import io.pollux.http.internal.Limits;
import io.pollux.http.internal.Origin;
import io.pollux.http.internal.h1.Http1ClientConnection;
import io.pollux.http.internal.h1.ProxyHop;
import io.pollux.http.internal.stream.ClientConnection;
import io.pollux.scheduler.Scheduler;
import io.pollux.scheduler.internal.pool.Pool;
import io.pollux.scheduler.internal.pool.PoolSettings;
import java.net.InetSocketAddress;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a client makes its pools and its requests from.
 *
 * @param defaults the fields that each request gets unless it has its own
 * @param maxInflatedBytes zero if responses are not decompressed
 * @param proxy null if origins are reached directly
 */
record ClientSettings(
    Scheduler scheduler,
    PoolSettings pools,
    Supplier<ClientTls> tls,
    Limits limits,
    Headers defaults,
    long maxInflatedBytes,
    @Nullable Origin proxy,
    Headers proxyHeaders) {

  /**
   * Whom one pool serves.
   *
   * @param tunnels whether a proxy must pass bytes, as for TLS or an upgrade
   */
  record Destination(Origin origin, boolean tunnels) {}

  Destination destinationOf(Origin origin, boolean upgrades) {
    return new Destination(origin, proxy != null && (origin.secure() || upgrades));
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
        InetSocketAddress.createUnresolved(first.hostWithoutBrackets(), first.port()),
        origin.host() + ":" + origin.port(),
        1,
        pooled -> new Http1ClientConnection(pooled, host, limits, hop));
  }

  Request withDefaults(Request request) {
    return defaults.isEmpty()
        ? request
        : request.withHeaders(Headers.of(request.headers().fields.withDefaults(defaults.fields)));
  }
}

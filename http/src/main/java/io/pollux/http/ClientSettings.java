package io.pollux.http;

import io.pollux.core.ClientTls;
import io.pollux.http.internal.Limits;
import io.pollux.http.internal.Origin;
import io.pollux.http.internal.h1.Http1ClientConnection;
import io.pollux.http.internal.stream.ClientConnection;
import io.pollux.scheduler.internal.Communicator;
import io.pollux.scheduler.internal.pool.Pool;
import io.pollux.scheduler.internal.pool.PoolSettings;
import java.net.InetSocketAddress;
import java.util.function.Supplier;

/** What a client makes its pools from. */
record ClientSettings(
    Communicator communicator, PoolSettings pools, Supplier<ClientTls> tls, Limits limits) {

  Pool<ClientConnection> newPool(Origin origin) {
    String host = origin.authority();
    return Pool.create(
        communicator,
        origin.secure() ? pools.withTls(tls.get()) : pools,
        InetSocketAddress.createUnresolved(origin.hostWithoutBrackets(), origin.port()),
        1,
        pooled -> new Http1ClientConnection(pooled, host, limits));
  }
}

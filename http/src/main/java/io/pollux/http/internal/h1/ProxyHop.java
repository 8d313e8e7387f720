package io.pollux.http.internal.h1;

import io.pollux.core.ClientTls;
import io.pollux.http.internal.ForwardProxy;
import io.pollux.http.internal.Origin;
import org.jspecify.annotations.Nullable;

/**
 * The forward proxy through which one pool reaches its origin.
 *
 * @param tunnels whether it is asked for a tunnel, and so sees nothing of the requests
 * @param tls for the origin, inside that tunnel
 */
public record ProxyHop(
    Origin origin, ForwardProxy proxy, boolean tunnels, @Nullable ClientTls tls) {}

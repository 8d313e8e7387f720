package io.pollux.core.internal.stream;

import io.pollux.core.internal.control.Alpn;
import io.pollux.core.internal.tls.Endpoint;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How a socket sets TLS up.
 *
 * @param endpoints a server's gets the name that the client asks for, or the empty string
 * @param executor where the engine's slow work runs; null for the loop's own helper thread
 */
public record TlsSettings(
    Function<String, Endpoint> endpoints,
    boolean client,
    long timeoutNanos,
    @Nullable Executor executor) {
  public TlsSettings offering(@Nullable Alpn alpn) {
    return alpn == null
        ? this
        : new TlsSettings(
            endpoints.andThen(it -> it.offering(alpn)), client, timeoutNanos, executor);
  }
}

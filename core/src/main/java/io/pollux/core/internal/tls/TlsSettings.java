package io.pollux.core.internal.tls;

import io.pollux.core.internal.control.Alpn;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one socket's TLS.
 *
 * @param executor where the engine's slow work runs; null for the loop's own helper thread
 */
public record TlsSettings(
    TlsHandshake.Factory engines,
    boolean client,
    long timeoutNanos,
    @Nullable Executor executor,
    @Nullable Alpn alpn) {
  public TlsSettings offering(@Nullable Alpn protocols) {
    return protocols == null
        ? this
        : new TlsSettings(engines, client, timeoutNanos, executor, protocols);
  }
}

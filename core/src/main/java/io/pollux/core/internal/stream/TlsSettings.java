package io.pollux.core.internal.stream;

import java.util.concurrent.Executor;
import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/**
 * How a socket sets TLS up.
 *
 * @param executor where the engine's slow work runs; null for the loop's own helper thread
 */
public record TlsSettings(
    Supplier<SSLEngine> engines, boolean client, long timeoutNanos, @Nullable Executor executor) {}

package io.pollux.core.internal.stream;

import java.util.concurrent.Executor;
import java.util.function.Function;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/**
 * How a socket sets TLS up.
 *
 * @param engines a server's gets the name that the client asks for, or the empty string
 * @param executor where the engine's slow work runs; null for the loop's own helper thread
 */
public record TlsSettings(
    Function<String, SSLEngine> engines,
    boolean client,
    long timeoutNanos,
    @Nullable Executor executor) {}

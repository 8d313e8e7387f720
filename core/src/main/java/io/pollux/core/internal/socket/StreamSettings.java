package io.pollux.core.internal.socket;

import org.jspecify.annotations.Nullable;

/**
 * A stream socket's limits and timeouts.
 *
 * @param pauseWhenUnwritable null to pause accepted sockets only
 */
public record StreamSettings(
    SocketSettings socket,
    int maxInputBytes,
    long lowWaterBytes,
    long highWaterBytes,
    long maxOutputBytes,
    @Nullable Boolean pauseWhenUnwritable,
    long connectTimeoutNanos,
    long idleTimeoutNanos,
    long stallTimeoutNanos,
    long closeTimeoutNanos) {}

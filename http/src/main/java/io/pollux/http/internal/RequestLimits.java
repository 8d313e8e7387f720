package io.pollux.http.internal;

/**
 * The limits of one request at a server, which its route may have changed.
 *
 * @param maxStreamBytes the longest body that is streamed
 * @param handlerNanos zero for no deadline
 */
public record RequestLimits(
    boolean streamsBody,
    int maxBodyBytes,
    long maxStreamBytes,
    long receiveNanos,
    long progressNanos,
    long handlerNanos) {}

package io.pollux.scheduler.internal.pool;

import io.pollux.scheduler.internal.RequestPhase;
import org.jspecify.annotations.Nullable;

/** Why a pool could not serve a request. Each protocol turns it into the public exception. */
public record RequestFailure(
    String target, RequestPhase phase, boolean timeout, String why, @Nullable Throwable cause) {}

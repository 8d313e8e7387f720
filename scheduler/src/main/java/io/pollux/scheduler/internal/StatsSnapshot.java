package io.pollux.scheduler.internal;

import java.util.Map;

/** What a server or a pool is doing at one moment. */
public record StatsSnapshot(
    String name,
    int connections,
    int inFlight,
    int waiting,
    long replies,
    long streams,
    int openStreams,
    Map<String, Long> failures) {}

package io.pollux.http.internal.stream;

/** Where a {@link BodyPump} gets the bytes of a body. */
public sealed interface BodySource permits BodyArray, BodyBuffer, FileRegion {}

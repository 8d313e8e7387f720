package io.pollux.http.internal.body;

/** The source from which a {@link BodyPump} gets the bytes of a body. */
public sealed interface BodySource permits BodyArray, BodyBuffer, FileSource {}

package io.pollux.http.internal.stream;

import io.pollux.http.internal.FileVersion;
import java.util.function.Supplier;

/**
 * A range of a file, which a connection may send without reading it.
 *
 * @param copy gives the same bytes through a buffer that has not been started, for when it cannot
 */
public record FileRegion(FileVersion file, long position, long length, Supplier<BodyBuffer> copy)
    implements BodySource {}

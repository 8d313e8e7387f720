package io.pollux.http.internal.stream;

import io.pollux.http.internal.FileVersion;

/** A range of a file, which a connection may send without reading it. */
public record FileRegion(FileVersion file, long position, long length) {}

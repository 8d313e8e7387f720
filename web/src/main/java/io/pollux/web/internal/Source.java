package io.pollux.web.internal;

import java.io.IOException;

/** Bytes in sequence. */
@FunctionalInterface
interface Source {
  /** Reads at least one byte, or returns -1 at the end. {@code length} is positive. */
  int read(byte[] target, int offset, int length) throws IOException;
}

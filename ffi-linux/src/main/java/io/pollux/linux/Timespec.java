package io.pollux.linux;

import java.nio.ByteBuffer;

/** {@code struct timespec { long tv_sec; long tv_nsec; }}. */
final class Timespec {
  static final int BYTES = 16;

  private static final long NANOS_PER_SECOND = 1_000_000_000;

  private Timespec() {}

  static void put(ByteBuffer bytes, int offset, long nanos) {
    bytes.putLong(offset, nanos / NANOS_PER_SECOND).putLong(offset + 8, nanos % NANOS_PER_SECOND);
  }
}

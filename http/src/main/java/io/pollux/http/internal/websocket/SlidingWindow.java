package io.pollux.http.internal.websocket;

import java.util.zip.Inflater;

/** The last 32 KiB that were inflated. Zlib has them too, but the JDK cannot ask it for them. */
final class SlidingWindow {
  static final int BYTES = 32 * 1024;

  private final byte[] ring = new byte[BYTES];
  private int next;
  private boolean full;

  void add(byte[] bytes) {
    for (int from = Math.max(0, bytes.length - BYTES); from < bytes.length; ) {
      int length = Math.min(bytes.length - from, BYTES - next);
      System.arraycopy(bytes, from, ring, next, length);
      from += length;
      next = (next + length) % BYTES;
      full |= next == 0;
    }
  }

  void copyTo(Inflater zlib) {
    if (full) {
      zlib.setDictionary(ring, next, BYTES - next);
    }
    zlib.setDictionary(ring, 0, next);
  }
}

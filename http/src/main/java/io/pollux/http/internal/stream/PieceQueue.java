package io.pollux.http.internal.stream;

import java.util.ArrayDeque;
import java.util.Arrays;

/** Pieces of bytes in order, and the heap that they take. It is guarded by its owner. */
final class PieceQueue {
  /** Smaller pieces are joined as they come, or their overhead would outweigh them. */
  private static final int PIECE_BYTES_MIN = 512;

  private static final int PIECE_OVERHEAD_BYTES = 32;

  private final ArrayDeque<byte[]> pieces = new ArrayDeque<>(4);

  /** How much of the first piece has been taken. */
  private int taken;

  private long arrayBytes;

  boolean isEmpty() {
    return pieces.isEmpty();
  }

  long heapBytes() {
    return arrayBytes + (long) pieces.size() * PIECE_OVERHEAD_BYTES;
  }

  /** Takes a piece that is not empty. */
  void add(byte[] piece) {
    arrayBytes += piece.length;
    byte[] last = pieces.peekLast();
    if (last == null || last.length + piece.length > PIECE_BYTES_MIN) {
      pieces.add(piece);
      return;
    }
    byte[] joined = Arrays.copyOf(pieces.removeLast(), last.length + piece.length);
    System.arraycopy(piece, 0, joined, last.length, piece.length);
    pieces.add(joined);
  }

  /** Returns the next bytes, of which there must be some. */
  byte[] take(int maxBytes) {
    byte[] bytes;
    int length = (int) Math.min(maxBytes, arrayBytes - taken);
    int firstLength = pieces.element().length;
    if (taken == 0 && firstLength <= length && firstLength > length / 2) {
      bytes = pieces.remove();
      arrayBytes -= bytes.length;
      return bytes;
    }
    bytes = new byte[length];
    for (int at = 0; at < length; ) {
      byte[] first = pieces.element();
      int count = Math.min(length - at, first.length - taken);
      System.arraycopy(first, taken, bytes, at, count);
      at += count;
      taken += count;
      if (taken == first.length) {
        arrayBytes -= pieces.remove().length;
        taken = 0;
      }
    }
    return bytes;
  }

  void clear() {
    pieces.clear();
    taken = 0;
    arrayBytes = 0;
  }
}

package io.pollux.web.internal;

import java.io.IOException;

/** A stream whose next few bytes can be seen before they are taken. */
final class Lookahead {
  private final Source source;
  private final byte[] buffer = new byte[8192];
  private int start;
  private int end;

  Lookahead(Source source) {
    this.source = source;
  }

  /** Waits for the byte this far ahead. Returns -1 if the stream ends first. */
  int peek(int index) throws IOException {
    while (start + index >= end) {
      System.arraycopy(buffer, start, buffer, 0, end - start);
      end -= start;
      start = 0;
      int count = source.read(buffer, end, buffer.length - end);
      if (count < 0) {
        return -1;
      }
      end += count;
    }
    return Byte.toUnsignedInt(buffer[start + index]);
  }

  /** Returns -1 at the end. */
  int take() throws IOException {
    int next = peek(0);
    start += next < 0 ? 0 : 1;
    return next;
  }

  boolean hasAt(int index, String ascii) throws IOException {
    for (int i = 0; i < ascii.length(); i++) {
      if (peek(index + i) != ascii.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  /** Takes bytes that have been seen. */
  void skip(int count) {
    start += count;
  }

  /** Returns whether {@link #peek} would return at once. */
  boolean isReady() {
    return start < end;
  }

  /** Takes one byte that has been seen, and those that are ready behind it up to a {@code stop}. */
  int takeUntil(char stop, byte[] target, int offset, int length) {
    int count = 1;
    while (count < length && start + count < end && buffer[start + count] != stop) {
      count++;
    }
    System.arraycopy(buffer, start, target, offset, count);
    start += count;
    return count;
  }
}

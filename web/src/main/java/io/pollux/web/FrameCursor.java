package io.pollux.web;

import io.pollux.core.Input;

/**
 * Knows where the frames of one direction of a WebSocket end: RFC 6455, section 5.2. It looks only
 * at their headers, and judges nothing, which is left to the two ends.
 */
final class FrameCursor {
  private static final int CLOSE = 8;

  private Next next = Next.OPCODE;
  private int lengthBytesLeft;
  private int maskBytes;

  /** Of the mask and the payload; or the length so far, while that is being read. */
  private long bytesLeft;

  private boolean hasSeenClose;

  private enum Next {
    OPCODE,
    LENGTH,
    LONG_LENGTH,
    PAYLOAD
  }

  boolean isBetweenFrames() {
    return next == Next.OPCODE;
  }

  boolean hasSeenClose() {
    return hasSeenClose;
  }

  /**
   * Moves over the input without consuming it, and returns by how many bytes: all, or with {@code
   * stopsBetweenFrames} no more than the rest of the present frame.
   */
  int advance(Input input, boolean stopsBetweenFrames) {
    int available = input.available();
    int at = 0;
    while (at < available && !(stopsBetweenFrames && isBetweenFrames())) {
      if (next == Next.PAYLOAD) {
        int length = (int) Math.min(bytesLeft, available - at);
        at += length;
        expect(bytesLeft - length);
      } else {
        readHeader(input.peekByte(at++) & 0xff);
      }
    }
    return at;
  }

  private void readHeader(int value) {
    if (next == Next.OPCODE) {
      hasSeenClose |= (value & 0x0f) == CLOSE;
      next = Next.LENGTH;
      return;
    }
    if (next == Next.LENGTH) {
      int length = value & 0x7f;
      maskBytes = value > 0x7f ? Integer.BYTES : 0;
      lengthBytesLeft = length == 127 ? Long.BYTES : length == 126 ? Short.BYTES : 0;
      bytesLeft = lengthBytesLeft == 0 ? length : 0;
      next = Next.LONG_LENGTH;
    } else {
      bytesLeft = bytesLeft << Byte.SIZE | value;
      lengthBytesLeft--;
    }
    if (lengthBytesLeft == 0) {
      // A length that overflows is one that never ends.
      expect(bytesLeft < 0 || bytesLeft + maskBytes < 0 ? Long.MAX_VALUE : bytesLeft + maskBytes);
    }
  }

  private void expect(long bytes) {
    bytesLeft = bytes;
    next = bytes == 0 ? Next.OPCODE : Next.PAYLOAD;
  }
}

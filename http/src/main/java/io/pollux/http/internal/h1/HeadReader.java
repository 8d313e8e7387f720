package io.pollux.http.internal.h1;

import io.pollux.core.Input;
import io.pollux.http.internal.BadMessage;
import org.jspecify.annotations.Nullable;

/** Finds the empty line that ends a head or trailers, and looks at no byte twice to do so. */
final class HeadReader {
  private static final byte[] EMPTY_LINE = {'\r', '\n', '\r', '\n'};

  private final int maxFirstLineBytes;
  private final int maxBytes;
  private final boolean allowsBareLf;
  private boolean sawBareLf;
  private int searched;
  private int lineStart;

  HeadReader(int maxFirstLineBytes, int maxBytes, boolean allowsBareLf) {
    this.allowsBareLf = allowsBareLf;
    this.maxFirstLineBytes = maxFirstLineBytes;
    this.maxBytes = maxBytes;
  }

  /** Returns whether some of a head has been seen. */
  boolean hasBegun() {
    return searched > 0;
  }

  /** Returns whether a line of the last head did not end in CRLF. */
  boolean sawBareLf() {
    return sawBareLf;
  }

  /**
   * Like {@link #read} and faster, for the usual head that is short and all there. Its parser has
   * to refuse a bare LF, which this does not look for.
   */
  byte @Nullable [] readRequest(Input input) throws BadMessage {
    int length = searched == 0 ? input.indexOf(EMPTY_LINE, 0) + EMPTY_LINE.length : 0;
    return length >= EMPTY_LINE.length && length <= Math.min(maxFirstLineBytes, maxBytes)
        ? input.readBytes(length)
        : read(input);
  }

  /** For a head that its parser has refused: names a bare LF, if that is why. */
  static void requireCrlf(byte[] head) throws BadMessage {
    for (int i = 1; i < head.length; i++) {
      if (head[i] == '\n' && head[i - 1] != '\r') {
        throw bareLf();
      }
    }
  }

  private static BadMessage bareLf() {
    return new BadMessage("a line ends in LF without CR");
  }

  /** Returns the lines with the empty one. Until then it reads nothing. */
  byte @Nullable [] read(Input input) throws BadMessage {
    while (true) {
      int lineFeed = input.indexOf((byte) '\n', searched);
      searched = lineFeed < 0 ? input.available() : lineFeed + 1;
      if (lineStart == 0 && searched - 2 > maxFirstLineBytes) {
        throw new BadMessage(
            414, "the first line is over maxLineBytes (" + maxFirstLineBytes + ")");
      }
      if (searched > maxBytes) {
        throw new BadMessage(431, "the header fields are over maxHeadBytes (" + maxBytes + ")");
      }
      if (lineFeed < 0) {
        return null;
      }
      boolean bare = lineFeed == lineStart || input.peekByte(lineFeed - 1) != '\r';
      if (bare && !allowsBareLf) {
        throw bareLf();
      }
      sawBareLf = bare || (sawBareLf && lineStart > 0);
      if (lineFeed == (bare ? lineStart : lineStart + 1)) {
        searched = 0;
        lineStart = 0;
        return input.readBytes(lineFeed + 1);
      }
      lineStart = searched;
    }
  }
}

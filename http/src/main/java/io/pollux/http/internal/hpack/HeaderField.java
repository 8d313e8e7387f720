package io.pollux.http.internal.hpack;

import io.pollux.http.internal.Syntax;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One field, kept as the line that {@link Fields} would have for it. An entry of a table is used
 * again and again, so it is checked once, and makes its text once.
 */
final class HeaderField {
  /** What RFC 7541, section 4.1 adds to the size of each. */
  static final int OVERHEAD_BYTES = 32;

  /** A colon and a space after the name, and a CRLF after the value. */
  static final int PUNCTUATION_BYTES = 4;

  final FieldName name;
  final byte[] line;
  final int nameLength;

  /** Of the line. The array may be longer. */
  final int length;

  /** Whether HTTP/1.1 would read the same field from the line: RFC 9113, section 8.2.1. */
  final boolean valid;

  /** The blanks that were taken off its value, which still count in the peer's table. */
  private final int trimmedBytes;

  private @Nullable String value;

  HeaderField(FieldName name, byte[] line, int nameLength, int length, int trimmedBytes) {
    this.trimmedBytes = trimmedBytes;
    this.name = name;
    this.line = line;
    this.nameLength = nameLength;
    this.length = length;
    valid = isNameValid() && isValueValid();
  }

  /**
   * Punctuates a line whose name and value are in their places. Blanks at the value's edges are
   * dropped, as in HTTP/1.1. Pseudo-headers stand for its first line, which allows none.
   */
  static HeaderField of(FieldName name, byte[] line, int nameLength, int valueEnd) {
    int valueStart = nameLength + 2;
    int from = valueStart;
    int to = valueEnd;
    if (line[0] != ':') {
      while (from < to && Syntax.isSpace(line[from])) {
        from++;
      }
      while (from < to && Syntax.isSpace(line[to - 1])) {
        to--;
      }
    }
    if (from > valueStart) {
      System.arraycopy(line, from, line, valueStart, to - from);
    }
    int end = valueStart + to - from;
    line[nameLength] = ':';
    line[nameLength + 1] = ' ';
    line[end] = '\r';
    line[end + 1] = '\n';
    return new HeaderField(name, line, nameLength, end + 2, valueEnd - end);
  }

  private boolean isNameValid() {
    for (int i = isPseudo() && name.index() > 0 ? 1 : 0; i < nameLength; i++) {
      if (!Syntax.is(Syntax.TOKEN, line[i]) || Syntax.lower(line[i]) != line[i]) {
        return false;
      }
    }
    return nameLength > 0;
  }

  private boolean isValueValid() {
    int start = valueStart();
    int end = valueEnd();
    int reach =
        switch (name.role()) {
          case METHOD -> Syntax.skip(Syntax.TOKEN, line, start);
          case AUTHORITY, HOST -> Syntax.skip(Syntax.AUTHORITY, line, start);
          case PATH -> Syntax.skip(Syntax.TARGET | Syntax.NOT_ASCII, line, start);
          default -> Syntax.skipValue(line, start);
        };
    return reach == end
        && (start == end || !(Syntax.isSpace(line[start]) || Syntax.isSpace(line[end - 1])));
  }

  boolean isPseudo() {
    return line[0] == ':';
  }

  @SuppressWarnings("ReferenceEquality") // there is one of each name
  boolean isNamed(FieldName other) {
    return name == other;
  }

  int valueStart() {
    return nameLength + 2;
  }

  int valueEnd() {
    return length - 2;
  }

  boolean hasValue(byte[] bytes, int start, int end) {
    return Arrays.equals(line, valueStart(), valueEnd(), bytes, start, end);
  }

  /** Any thread, since a race only makes the text twice. */
  String value() {
    String text = value;
    if (text == null) {
      text = Syntax.text(line, valueStart(), valueEnd());
      value = text;
    }
    return text;
  }

  int size() {
    return length + trimmedBytes - PUNCTUATION_BYTES + OVERHEAD_BYTES;
  }
}

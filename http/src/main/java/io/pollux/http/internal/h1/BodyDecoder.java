package io.pollux.http.internal.h1;

import io.pollux.core.Input;
import io.pollux.http.internal.BadMessage;
import io.pollux.http.internal.Fields;
import io.pollux.http.internal.Limits;
import io.pollux.http.internal.Syntax;
import java.io.EOFException;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Takes one body out of its framing: a length, chunks, or the end of the connection. It does no
 * I/O.
 */
final class BodyDecoder {
  private static final int CHUNK_LINE_BYTES_MAX = 1024;
  private static final String TOKEN = "[\\w!#$%&'*+.^`|~-]++";
  private static final String QUOTED = "\"(?:[^\"\\\\]|\\\\.)*+\"";
  private static final Pattern EXTENSIONS =
      Pattern.compile(
          "(?:[ \t]*+;[ \t]*+" + TOKEN + "(?:[ \t]*+=[ \t]*+(?:" + TOKEN + "|" + QUOTED + "))?)*+",
          Pattern.DOTALL);

  private static final Pattern SLOPPY_END = Pattern.compile("[ \t\r]*+(?:;[^\n]*+)?\n");

  private enum State {
    CHUNK_LINE,
    DATA,
    CHUNK_END,
    TRAILERS,
    DONE
  }

  /** {@link Fields#UNKNOWN_LENGTH} unless it was declared. */
  final long length;

  private final boolean chunked;
  private final boolean lenient;
  private final Fields headFields;
  private final int maxTrailerBytes;
  private Fields trailers = Fields.NONE;
  private long maxBytes = Long.MAX_VALUE;
  private State state;
  private long remaining;
  private long decodedBytes;
  private @Nullable HeadReader trailerLines;

  /** A client is {@code lenient}, and takes bare LFs and surplus blanks. */
  BodyDecoder(long length, FieldParser head, Limits limits, boolean lenient) {
    this.length = length;
    this.lenient = lenient;
    headFields = head.headers;
    chunked = head.chunked;
    maxTrailerBytes = limits.maxHeadBytes();
    remaining = length == Fields.UNKNOWN_LENGTH ? Long.MAX_VALUE : length;
    state = chunked ? State.CHUNK_LINE : length == 0 ? State.DONE : State.DATA;
  }

  boolean isDone() {
    return state == State.DONE;
  }

  Fields trailers() {
    return trailers;
  }

  /** Refuses the body as soon as it is known to be longer than this. */
  void limit(long bytes) {
    maxBytes = bytes;
  }

  /** Returns whether all of it has arrived. */
  boolean isAllIn(Input input) {
    return length != Fields.UNKNOWN_LENGTH && length <= input.available();
  }

  private boolean endsWithConnection() {
    return !chunked && length == Fields.UNKNOWN_LENGTH;
  }

  /**
   * Reads framing, and returns how many bytes of the body come next: none if it is done, or more
   * has to arrive. The caller takes them, and says so by {@link #advance}.
   */
  int next(Input input) throws BadMessage {
    boolean advanced = true;
    while (advanced && state != State.DATA && state != State.DONE && input.available() > 0) {
      advanced =
          switch (state) {
            case CHUNK_LINE -> readChunkLine(input);
            case CHUNK_END -> readChunkEnd(input);
            default -> readTrailers(input);
          };
    }
    if (state != State.DATA) {
      return 0;
    }
    int ready = (int) Math.min(remaining, input.available());
    if ((endsWithConnection() ? ready : remaining) > maxBytes - decodedBytes) {
      throw BadMessage.tooLarge(maxBytes);
    }
    return ready;
  }

  void advance(int bytes) {
    decodedBytes += bytes;
    remaining -= bytes;
    if (remaining == 0) {
      state = chunked ? State.CHUNK_END : State.DONE;
    }
  }

  /** The connection has ended, and so has the body, unless this throws. */
  void onEnd() throws EOFException {
    if (!isDone() && !endsWithConnection()) {
      throw new EOFException(
          "the body was cut off after "
              + decodedBytes
              + (chunked ? " bytes, before its last chunk" : " of " + length + " bytes"));
    }
    state = State.DONE;
  }

  private boolean readChunkLine(Input input) throws BadMessage {
    int lineFeed = input.indexOf((byte) '\n', 0);
    if ((lineFeed < 0 ? input.available() : lineFeed) > CHUNK_LINE_BYTES_MAX) {
      throw new BadMessage(
          "a chunk's size and extensions are over " + CHUNK_LINE_BYTES_MAX + " bytes");
    }
    if (lineFeed < 0) {
      return false;
    }
    byte[] line = input.readBytes(lineFeed + 1);
    int digits = 0;
    for (remaining = 0; HexFormat.isHexDigit(line[digits]); digits++) {
      if (remaining > Long.MAX_VALUE >> 4) {
        throw new BadMessage("a chunk's size does not fit in 63 bits");
      }
      remaining = remaining << 4 | HexFormat.fromHexDigit(line[digits]);
    }
    if (digits == 0 || !isChunkLineEnd(line, digits)) {
      throw new BadMessage(
          "a chunk does not begin with its size in hexadecimal, any extensions, and CRLF");
    }
    state = remaining == 0 ? State.TRAILERS : State.DATA;
    return true;
  }

  /** Returns whether the line is right from the end of its size on. */
  private boolean isChunkLineEnd(byte[] line, int from) {
    int end = Syntax.skipValue(line, from);
    boolean endsInCrlf = end == line.length - 2 && line[end] == '\r';
    if (from == end && endsInCrlf) {
      return true;
    }
    return lenient
        ? SLOPPY_END.matcher(Syntax.text(line, from, line.length)).matches()
        : endsInCrlf && EXTENSIONS.matcher(Syntax.text(line, from, end)).matches();
  }

  private boolean readChunkEnd(Input input) throws BadMessage {
    if (lenient && input.peekByte(0) == '\n') {
      input.skip(1);
      state = State.CHUNK_LINE;
      return true;
    }
    if (input.available() < 2) {
      return false;
    }
    if (input.readShort() != ('\r' << 8 | '\n')) {
      throw new BadMessage("a chunk does not end in CRLF where its size says");
    }
    state = State.CHUNK_LINE;
    return true;
  }

  private boolean readTrailers(Input input) throws BadMessage {
    if (trailerLines == null) {
      trailerLines = new HeadReader(Integer.MAX_VALUE, maxTrailerBytes, lenient);
    }
    byte[] lines = trailerLines.read(input);
    if (lines != null) {
      byte[] clean = lenient && lines.length != 2 ? SloppyLines.cleanTrailers(lines) : lines;
      trailers = new FieldParser(clean, 0).headers.asTrailersAfter(headFields);
      state = State.DONE;
    }
    return lines != null;
  }
}

package io.pollux.http;

import io.pollux.core.Input;
import io.pollux.core.Output;
import io.pollux.http.internal.BadMessage;
import io.pollux.http.internal.HeadReader;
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

  private enum State {
    CHUNK_LINE,
    DATA,
    CHUNK_END,
    TRAILERS,
    DONE
  }

  /** {@link Body#UNKNOWN_LENGTH} unless it was declared. */
  final long length;

  Headers trailers = Headers.NONE;

  private final boolean chunked;
  private final Limits limits;
  private State state;
  private long remaining;
  private long decodedBytes;
  private @Nullable HeadReader trailerLines;
  private @Nullable Output whole;

  BodyDecoder(FieldParser fields, Limits limits) {
    this.limits = limits;
    chunked = fields.chunked;
    length = fields.contentLength;
    remaining = length == Body.UNKNOWN_LENGTH ? Long.MAX_VALUE : length;
    state = chunked ? State.CHUNK_LINE : length == 0 ? State.DONE : State.DATA;
  }

  boolean isDone() {
    return state == State.DONE;
  }

  /** Returns whether all of it has arrived, and is short enough to read whole. */
  boolean isAllIn(Input input) {
    return length != Body.UNKNOWN_LENGTH
        && length <= Math.min(input.available(), limits.maxBodyBytes());
  }

  boolean endsWithConnection() {
    return !chunked && length == Body.UNKNOWN_LENGTH;
  }

  /** Returns the next piece, or null if the body is done or more has to arrive. */
  byte @Nullable [] next(Input input) throws BadMessage {
    while (state != State.DONE && input.available() > 0) {
      if (state == State.DATA) {
        return readData(input);
      }
      boolean advanced =
          switch (state) {
            case CHUNK_LINE -> readChunkLine(input);
            case CHUNK_END -> readChunkEnd(input);
            default -> readTrailers(input);
          };
      if (!advanced) {
        break;
      }
    }
    return null;
  }

  /** Refuses a body that is to be read whole, as soon as it is known to be too long. */
  void checkSize() throws BadMessage {
    long promised = state == State.DATA && !endsWithConnection() ? remaining : 0;
    if (promised > limits.maxBodyBytes() - decodedBytes) {
      throw BadMessage.tooLarge(limits.maxBodyBytes());
    }
  }

  /** Gathers the pieces, and returns the body once it is done. */
  @Nullable Body readWhole(Input input) throws BadMessage {
    for (byte[] piece = next(input); piece != null; piece = next(input)) {
      checkSize();
      if (whole == null && isDone()) {
        return new WholeBody(piece, trailers);
      }
      whole = (whole == null ? new Output() : whole).write(piece);
    }
    checkSize();
    return isDone()
        ? new WholeBody(whole == null ? new byte[0] : whole.toByteArray(), trailers)
        : null;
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

  private byte[] readData(Input input) {
    byte[] piece = input.readBytes((int) Math.min(remaining, input.available()));
    decodedBytes += piece.length;
    remaining -= piece.length;
    if (remaining == 0) {
      state = chunked ? State.CHUNK_END : State.DONE;
    }
    return piece;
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
    int end = Syntax.skipValue(line, digits);
    if (digits == 0
        || end != lineFeed - 1
        || line[end] != '\r'
        || (digits < end && !EXTENSIONS.matcher(Syntax.text(line, digits, end)).matches())) {
      throw new BadMessage(
          "a chunk does not begin with its size in hexadecimal, any extensions, and CRLF");
    }
    state = remaining == 0 ? State.TRAILERS : State.DATA;
    return true;
  }

  private boolean readChunkEnd(Input input) throws BadMessage {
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
      trailerLines = new HeadReader(Integer.MAX_VALUE, limits.maxHeadBytes());
    }
    byte[] lines = trailerLines.read(input);
    if (lines != null) {
      trailers = new FieldParser(lines, 0).headers;
      state = State.DONE;
    }
    return lines != null;
  }
}

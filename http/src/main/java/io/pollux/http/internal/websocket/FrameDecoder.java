package io.pollux.http.internal.websocket;

import io.pollux.core.Input;
import io.pollux.core.internal.control.MemoryAccount;
import io.pollux.http.internal.body.BodyGatherer;
import org.jspecify.annotations.Nullable;

/**
 * Checks frames, and joins them into messages. Between messages it holds nothing. It does no I/O.
 */
final class FrameDecoder {
  private final boolean expectsMask;
  private final boolean allowsCompression;
  private final int maxBytes;
  private @Nullable BodyGatherer parts;

  /** The opcode of the message that is arriving, with its flag of compression. */
  private int kind;

  private int frameBytesLeft;
  private int mask;
  private boolean last;

  /** Hears what has arrived. */
  interface Listener {
    @Nullable MemoryAccount account();

    /** Takes a whole message or a control frame. {@code kind} is as {@link Frames#write} has it. */
    void onFrame(int kind, byte[] payload) throws BadFrame;
  }

  FrameDecoder(boolean expectsMask, boolean allowsCompression, int maxBytes) {
    this.expectsMask = expectsMask;
    this.allowsCompression = allowsCompression;
    this.maxBytes = maxBytes;
  }

  /** Reads at most one frame. */
  void decode(Input input, Listener listener) throws BadFrame {
    if (frameBytesLeft == 0 && !readHeader(input, listener)) {
      return;
    }
    byte[] piece = input.readBytes(Math.min(frameBytesLeft, input.available()));
    frameBytesLeft -= piece.length;
    mask = expectsMask ? Frames.applyMask(piece, mask) : 0;
    boolean whole = last && frameBytesLeft == 0;
    if (parts != null || !whole) {
      parts = parts == null ? new BodyGatherer(listener.account()) : parts;
      if (piece.length > 0) {
        parts.add(piece);
      }
      if (!whole) {
        return;
      }
      piece = parts.join();
    }
    int ended = kind;
    kind = 0;
    listener.onFrame(ended, piece);
    release(); // only now, so that its overdraft lasts until it has been handled
  }

  void release() {
    if (parts != null) {
      parts.release();
      parts = null;
    }
  }

  /** Returns whether the payload of a data frame follows. A control frame is read whole. */
  private boolean readHeader(Input input, Listener listener) throws BadFrame {
    int available = input.available();
    if (available < 2) {
      return false;
    }
    int first = input.peekByte(0) & 0xff;
    int second = input.peekByte(1) & 0xff;
    int shortLength = second & ~Frames.MASKED;
    boolean control = (first & Frames.OPCODE) >= Frames.CLOSE;
    check(first, (second & Frames.MASKED) != 0, control, shortLength);
    int lengthEnd = shortLength == Frames.LENGTH_64 ? 10 : shortLength == Frames.LENGTH_16 ? 4 : 2;
    int headerBytes = lengthEnd + (expectsMask ? Integer.BYTES : 0);
    if (available < headerBytes + (control ? shortLength : 0)) {
      return false;
    }
    long length =
        lengthEnd == 2
            ? shortLength
            : lengthEnd == 4 ? input.peekShort(2) & 0xffff : input.peekLong(2);
    int key = expectsMask ? input.peekInt(lengthEnd) : 0;
    input.skip(headerBytes);
    if (control) {
      byte[] payload = input.readBytes(shortLength);
      Frames.applyMask(payload, key);
      listener.onFrame(first & Frames.OPCODE, payload);
      return false;
    }
    require(length >= 0, "a frame's length has its top bit set");
    if (length > maxBytes - (parts == null ? 0 : parts.size())) {
      throw BadFrame.tooLarge(maxBytes);
    }
    kind |= first & ~Frames.FIN;
    last = (first & Frames.FIN) != 0;
    frameBytesLeft = (int) length;
    mask = key;
    return true;
  }

  private void check(int first, boolean masked, boolean control, int shortLength) throws BadFrame {
    int opcode = first & Frames.OPCODE;
    boolean begins = opcode == Frames.TEXT || opcode == Frames.BINARY;
    require(
        control ? opcode <= Frames.PONG : opcode <= Frames.BINARY, "a frame has an unknown opcode");
    require(
        (first & Frames.RESERVED) == 0
            && ((first & Frames.COMPRESSED) == 0 || (begins && allowsCompression)),
        "a frame has a reserved bit set");
    require(masked == expectsMask, "a client's frames must be masked, and a server's must not");
    if (control) {
      require(
          (first & Frames.FIN) != 0 && shortLength <= Frames.CONTROL_BYTES_MAX,
          "a control frame is fragmented, or over 125 bytes");
    } else {
      require(begins == (kind == 0), "a message begins inside another, or goes on with none begun");
    }
  }

  private static void require(boolean condition, String otherwise) throws BadFrame {
    if (!condition) {
      throw new BadFrame(Frames.PROTOCOL_ERROR, otherwise);
    }
  }
}

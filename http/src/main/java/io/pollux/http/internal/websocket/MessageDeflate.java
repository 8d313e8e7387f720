package io.pollux.http.internal.websocket;

import static java.util.Objects.requireNonNull;

import io.pollux.core.Output;
import io.pollux.core.internal.control.MemoryAccount;
import io.pollux.http.internal.deflate.Zlib;
import io.pollux.http.internal.stream.BodyGatherer;
import java.util.Arrays;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import org.jspecify.annotations.Nullable;

/**
 * One connection's permessage-deflate: RFC 7692, section 7.2. It has zlib's state between messages
 * only in a direction whose context must be kept. Each direction is for one thread at a time.
 */
final class MessageDeflate {
  /** A shorter message would only grow. */
  static final int MESSAGE_BYTES_MIN = 32;

  /** What ends a flush, and is left off the wire. */
  private static final byte[] TAIL = {0, 0, -1, -1};

  private static final int PIECE_BYTES = 16 * 1024;

  final boolean keepsOwnContext;

  private final boolean keepsPeersContext;
  private final @Nullable MemoryAccount account;
  private @Nullable Deflater deflater;
  private @Nullable Inflater inflater;

  /** The account is needed only if a context is kept. */
  MessageDeflate(
      boolean keepsOwnContext, boolean keepsPeersContext, @Nullable MemoryAccount account) {
    this.keepsOwnContext = keepsOwnContext;
    this.keepsPeersContext = keepsPeersContext;
    this.account = account;
  }

  byte[] compress(byte[] message) {
    if (!keepsOwnContext) {
      return compressAlone(message);
    }
    if (deflater == null) {
      deflater = Zlib.takeDeflater();
      count(Zlib.DEFLATER_BYTES);
    }
    return compress(message, deflater);
  }

  static byte[] compressAlone(byte[] message) {
    Deflater borrowed = Zlib.takeDeflater();
    try {
      return compress(message, borrowed);
    } finally {
      Zlib.release(borrowed);
    }
  }

  private static byte[] compress(byte[] message, Deflater zlib) {
    zlib.setInput(message);
    Output output = new Output();
    byte[] piece = new byte[Math.min(PIECE_BYTES, message.length + 64)];
    for (int length = piece.length; length == piece.length; ) {
      length = zlib.deflate(piece, 0, piece.length, Deflater.SYNC_FLUSH);
      output.write(piece, 0, length);
    }
    zlib.setInput(TAIL, 0, 0); // or it would keep the message
    return Arrays.copyOf(output.toByteArray(), output.size() - TAIL.length);
  }

  byte[] inflate(byte[] payload, int maxBytes) throws BadFrame {
    Inflater zlib = inflater == null ? Zlib.takeInflater() : inflater;
    if (keepsPeersContext && inflater == null) {
      inflater = zlib;
      count(Zlib.INFLATER_BYTES);
    }
    try {
      BodyGatherer message = new BodyGatherer(null);
      inflate(payload, zlib, message, maxBytes);
      inflate(TAIL, zlib, message, maxBytes);
      return message.join();
    } catch (DataFormatException _) {
      throw new BadFrame(Frames.INVALID_DATA, "a compressed message does not inflate");
    } finally {
      if (!keepsPeersContext) {
        Zlib.release(zlib);
      } else if (zlib.finished()) {
        zlib.reset(); // the message had a final block
      }
    }
  }

  private static void inflate(byte[] input, Inflater zlib, BodyGatherer message, int maxBytes)
      throws DataFormatException, BadFrame {
    zlib.setInput(input);
    byte[] piece = new byte[Math.clamp(8L * input.length, 512, PIECE_BYTES)];
    for (int length = zlib.inflate(piece); length > 0; length = zlib.inflate(piece)) {
      if (length > maxBytes - message.size()) {
        throw BadFrame.tooLarge(maxBytes);
      }
      message.add(Arrays.copyOf(piece, length));
    }
  }

  void close() {
    if (deflater != null) {
      Zlib.release(deflater);
      deflater = null;
    }
    if (inflater != null) {
      Zlib.release(inflater);
      inflater = null;
    }
  }

  /** The connection's end takes it off the account. */
  private void count(int bytes) {
    requireNonNull(account).addBuffered(bytes);
  }
}

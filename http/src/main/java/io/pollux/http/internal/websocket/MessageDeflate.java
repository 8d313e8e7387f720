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

  // Each final block costs a copy of the window, so a message may have only so many.
  private static final int FINAL_BLOCKS_FREE = 4;
  private static final int BYTES_PER_FINAL_BLOCK = 64;

  final boolean keepsOwnContext;

  private final boolean keepsPeersContext;
  private final @Nullable MemoryAccount account;
  private @Nullable Deflater deflater;
  private @Nullable Inflater inflater;

  /** Null unless the peer's context is kept, or a message goes on after a final block. */
  private @Nullable SlidingWindow window;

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
      window = new SlidingWindow();
      count(Zlib.INFLATER_BYTES + SlidingWindow.BYTES);
    }
    try {
      BodyGatherer message = new BodyGatherer(null);
      inflateBlocks(payload, zlib, message, maxBytes);
      return message.join();
    } catch (DataFormatException _) {
      throw new BadFrame(Frames.INVALID_DATA, "a compressed message does not inflate");
    } finally {
      if (!keepsPeersContext) {
        Zlib.release(zlib);
        window = null;
      }
    }
  }

  /** Zlib ends at a final block, but more may follow one, and refer back: section 7.2.1. */
  private void inflateBlocks(byte[] payload, Inflater zlib, BodyGatherer message, int maxBytes)
      throws DataFormatException, BadFrame {
    int finalBlocksLeft = FINAL_BLOCKS_FREE + payload.length / BYTES_PER_FINAL_BLOCK;
    int unread = payload.length;
    do {
      inflate(payload, unread, zlib, message, maxBytes);
      unread = zlib.getRemaining();
      if (!zlib.finished()) {
        inflate(TAIL, TAIL.length, zlib, message, maxBytes);
        unread = 0;
      }
      if (zlib.finished() && (unread > 0 || keepsPeersContext)) {
        if (finalBlocksLeft-- == 0) {
          throw new BadFrame(Frames.INVALID_DATA, "a compressed message has too many final blocks");
        }
        restart(zlib, message);
      }
    } while (unread > 0);
  }

  private void restart(Inflater zlib, BodyGatherer message) {
    if (window == null) {
      window = new SlidingWindow();
      message.forEachPiece(window::add);
    }
    zlib.reset();
    window.copyTo(zlib);
  }

  /** Takes the last {@code bytes} of {@code input}. */
  private void inflate(byte[] input, int bytes, Inflater zlib, BodyGatherer message, int maxBytes)
      throws DataFormatException, BadFrame {
    zlib.setInput(input, input.length - bytes, bytes);
    byte[] buffer = new byte[Math.clamp(8L * bytes, 512, PIECE_BYTES)];
    for (int length = zlib.inflate(buffer); length > 0; length = zlib.inflate(buffer)) {
      if (length > maxBytes - message.size()) {
        throw BadFrame.tooLarge(maxBytes);
      }
      byte[] piece = Arrays.copyOf(buffer, length);
      message.add(piece);
      if (window != null) {
        window.add(piece);
      }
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
      window = null;
    }
  }

  /** The connection's end takes it off the account. */
  private void count(int bytes) {
    requireNonNull(account).addBuffered(bytes);
  }
}

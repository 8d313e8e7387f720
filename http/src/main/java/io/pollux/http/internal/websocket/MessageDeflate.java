package io.pollux.http.internal.websocket;

import io.pollux.core.Output;
import io.pollux.core.internal.control.Budget;
import io.pollux.core.internal.control.MemoryAccount;
import io.pollux.http.internal.deflate.Zlib;
import java.util.Arrays;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import org.jspecify.annotations.Nullable;

/**
 * One connection's permessage-deflate: RFC 7692, section 7.2. It has a deflater between messages
 * only if its own context is kept, and never an inflater. Each direction is for one thread at a
 * time.
 */
final class MessageDeflate {
  /** A shorter message would only grow. */
  static final int MESSAGE_BYTES_MIN = 32;

  /** What ends a flush, and is left off the wire. */
  private static final byte[] TAIL = {0, 0, -1, -1};

  private static final int FIRST_TRY_BYTES_MAX = 64 * 1024;
  private static final byte[] ZEROS = new byte[SlidingWindow.BYTES];

  // Each final block costs a copy of the window, so a message may have only so many.
  private static final int FINAL_BLOCKS_FREE = 4;
  private static final int BYTES_PER_FINAL_BLOCK = 64;

  final boolean keepsOwnContext;

  private final MemoryAccount account;
  private @Nullable Deflater deflater;

  /** Null unless the peer's context is kept. */
  private final @Nullable SlidingWindow window;

  /** A message whose length is known. Unless it is short, it has yet to be inflated. */
  static final class Measured {
    final int length;
    private final byte[] bytes;
    private final boolean isInflated;

    private Measured(int length, byte[] bytes, boolean isInflated) {
      this.length = length;
      this.bytes = bytes;
      this.isInflated = isInflated;
    }
  }

  /** The account is used only if a context is kept. The connection's end takes that off it. */
  MessageDeflate(boolean keepsOwnContext, boolean keepsPeersContext, MemoryAccount account) {
    this.keepsOwnContext = keepsOwnContext;
    this.account = account;
    window = keepsPeersContext ? new SlidingWindow() : null;
    account.add(keepsPeersContext ? SlidingWindow.BYTES : 0);
  }

  byte[] compress(byte[] message) {
    if (deflater == null) {
      // A message need not refer back, so the context begins only when there is room for it.
      if (!keepsOwnContext || account.budget().isPast(Budget.Mark.BUSY)) {
        return compressAlone(message);
      }
      account.add(Zlib.DEFLATER_BYTES);
      deflater = Zlib.takeDeflater();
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
    Output output = Zlib.deflate(zlib, message, 0, message.length);
    return Arrays.copyOf(output.toByteArray(), output.size() - TAIL.length);
  }

  /** Finds out what a message would take, in little memory however long it is. */
  Measured measure(byte[] payload, int maxBytes) throws BadFrame {
    byte[] target = new byte[Math.clamp(8L * payload.length, 512, FIRST_TRY_BYTES_MAX)];
    int length = inflate(payload, target, maxBytes);
    return length <= target.length
        ? new Measured(length, Arrays.copyOf(target, length), true)
        : new Measured(length, payload, false);
  }

  /** Call this before the next message is measured. */
  byte[] inflate(Measured measured) throws BadFrame {
    byte[] message = measured.isInflated ? measured.bytes : new byte[measured.length];
    if (!measured.isInflated) {
      inflate(measured.bytes, message, measured.length);
    }
    if (window != null) {
      window.add(message);
    }
    return message;
  }

  /** Returns the length. If that is more than the target's, what the target has means nothing. */
  private int inflate(byte[] payload, byte[] target, int maxBytes) throws BadFrame {
    Inflater zlib = Zlib.takeInflater();
    try {
      int finalBlocksLeft = FINAL_BLOCKS_FREE + payload.length / BYTES_PER_FINAL_BLOCK;
      int length = 0;
      // Zlib ends at a final block, but more may follow one, and refer back: section 7.2.1.
      for (int unread = payload.length; finalBlocksLeft-- >= 0; zlib.reset()) {
        setContext(zlib, target, length);
        zlib.setInput(payload, payload.length - unread, unread);
        length = drain(zlib, target, length, maxBytes);
        unread = zlib.getRemaining();
        if (!zlib.finished()) {
          zlib.setInput(TAIL);
          return drain(zlib, target, length, maxBytes);
        }
        if (unread == 0) {
          return length;
        }
      }
      throw new BadFrame(Frames.INVALID_DATA, "a compressed message has too many final blocks");
    } catch (DataFormatException _) {
      throw new BadFrame(Frames.INVALID_DATA, "a compressed message does not inflate");
    } finally {
      Zlib.release(zlib);
    }
  }

  /** A raw inflater appends each dictionary to what it has. */
  private void setContext(Inflater zlib, byte[] target, int length) {
    if (window != null) {
      window.copyTo(zlib);
    }
    int last = Math.min(length, SlidingWindow.BYTES);
    if (length > target.length) {
      zlib.setDictionary(ZEROS, 0, last); // only the length is wanted, and any bytes give that
    } else if (length > 0) {
      zlib.setDictionary(target, length - last, last);
    }
  }

  private static int drain(Inflater zlib, byte[] target, int from, int maxBytes)
      throws DataFormatException, BadFrame {
    for (int length = from; ; ) {
      int at = length < target.length ? length : 0;
      int count = zlib.inflate(target, at, target.length - at);
      if (count == 0) {
        return length;
      }
      if (count > maxBytes - length) {
        throw BadFrame.tooLarge(maxBytes);
      }
      length += count;
    }
  }

  void close() {
    if (deflater != null) {
      Zlib.release(deflater);
      deflater = null;
    }
  }
}

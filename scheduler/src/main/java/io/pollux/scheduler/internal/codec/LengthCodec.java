package io.pollux.scheduler.internal.codec;

import io.pollux.core.Input;
import io.pollux.core.Output;
import io.pollux.scheduler.Codec;
import io.pollux.scheduler.Protocols;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The codec for messages that follow their length: see {@link Protocols#lengthPrefixed()}. */
public final class LengthCodec implements Codec<byte[], byte[]> {
  /**
   * A larger message is taken as it comes, since unread input is copied each time that it grows.
   */
  private static final int UNREAD_BYTES_MAX = 64 * 1024;

  private final int maxBytes;
  private @Nullable Arriving arriving;

  public LengthCodec(int maxBytes) {
    this.maxBytes = maxBytes;
  }

  @Override
  public byte @Nullable [] decode(Input input) throws ProtocolException {
    if (arriving == null) {
      if (input.available() < Integer.BYTES) {
        return null;
      }
      long length = Integer.toUnsignedLong(input.peekInt(0));
      MessageLimit.requireWithin(length, maxBytes);
      if (input.available() - Integer.BYTES >= length) {
        return input.readBytes(input.readInt());
      }
      if (input.available() < UNREAD_BYTES_MAX) {
        return null;
      }
      arriving = new Arriving(input.readInt());
    }
    byte[] message = arriving.take(input);
    arriving = message == null ? arriving : null;
    return message;
  }

  @Override
  public long heapBytes(long wireBytes) {
    return arriving == null || arriving.whole == null ? wireBytes : arriving.length;
  }

  @Override
  public void encode(byte[] message, Output output) throws ProtocolException {
    MessageLimit.requireWithin(message.length, maxBytes);
    output.writeInt(message.length).write(message);
  }

  /** The declared length is believed once half of it has come. Until then there are pieces. */
  private static final class Arriving {
    private static final int PIECE_BYTES_MIN = 4096;

    final int length;
    final List<byte[]> pieces = new ArrayList<>();
    @Nullable ByteBuffer whole;
    int pieceBytes;

    Arriving(int length) {
      this.length = length;
    }

    @SuppressWarnings("ByteBufferBackingArray") // it is a whole array
    byte @Nullable [] take(Input input) {
      if (whole == null && (long) pieceBytes + input.available() < length / 2) {
        if (input.available() >= PIECE_BYTES_MIN) {
          pieceBytes += input.available();
          pieces.add(input.readBytes());
        }
        return null;
      }
      if (whole == null) {
        whole = ByteBuffer.allocate(length);
        pieces.forEach(whole::put);
        pieces.clear();
      }
      input.read(whole);
      return whole.hasRemaining() ? null : whole.array();
    }
  }
}

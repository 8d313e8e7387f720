package io.pollux.scheduler;

import io.pollux.core.Input;
import io.pollux.core.Output;
import java.net.ProtocolException;
import org.jspecify.annotations.Nullable;

/** See {@link Protocols#lengthPrefixed()}. */
record LengthCodec(int maxBytes) implements Codec<byte[], byte[]> {
  @Override
  public byte @Nullable [] decode(Input input) throws ProtocolException {
    if (input.available() < Integer.BYTES) {
      return null;
    }
    long length = Integer.toUnsignedLong(input.peekInt(0));
    Protocols.requireWithin(length, maxBytes);
    return input.available() - Integer.BYTES < length ? null : input.readBytes(input.readInt());
  }

  @Override
  public long heapBytes(long wireBytes) {
    return wireBytes;
  }

  @Override
  public void encode(byte[] message, Output output) throws ProtocolException {
    Protocols.requireWithin(message.length, maxBytes);
    output.writeInt(message.length).write(message);
  }
}

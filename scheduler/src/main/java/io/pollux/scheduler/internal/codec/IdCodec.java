package io.pollux.scheduler.internal.codec;

import io.pollux.core.Input;
import io.pollux.core.Output;
import io.pollux.scheduler.Codec;
import io.pollux.scheduler.MultiplexedCodec;
import io.pollux.scheduler.Protocols;
import org.jspecify.annotations.Nullable;

/** The codec for an id before each of another codec's messages: see {@link Protocols#withIds}. */
final class IdCodec<In, Out> implements MultiplexedCodec<In, Out> {
  private final Codec<In, Out> inner;
  private int id;
  private boolean inMessage;

  IdCodec(Codec<In, Out> inner) {
    this.inner = inner;
  }

  @Override
  public @Nullable In decode(Input input) throws Exception {
    if (!inMessage) {
      if (input.available() < Integer.BYTES) {
        return null;
      }
      id = input.readInt();
    }
    In message = inner.decode(input);
    inMessage = message == null;
    return message;
  }

  @Override
  public int decodedId() {
    return id;
  }

  @Override
  public long heapBytes(long wireBytes) {
    return inner.heapBytes(Math.max(0, wireBytes - Integer.BYTES));
  }

  @Override
  public void encode(int messageId, Out message, Output output) throws Exception {
    inner.encode(message, output.writeInt(messageId));
  }
}

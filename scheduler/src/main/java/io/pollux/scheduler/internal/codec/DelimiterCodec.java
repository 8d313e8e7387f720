package io.pollux.scheduler.internal.codec;

import io.pollux.core.Input;
import io.pollux.core.Output;
import io.pollux.scheduler.Codec;
import io.pollux.scheduler.Protocols;
import java.net.ProtocolException;
import org.jspecify.annotations.Nullable;

/** The codec for messages that end in a delimiter: see {@link Protocols#delimited(byte[])}. */
public final class DelimiterCodec implements Codec<byte[], byte[]> {
  private final byte[] delimiter;
  private final int maxBytes;
  private final int spareBytes;

  /** How many unread bytes are known not to begin the delimiter, so that none is searched twice. */
  private int searched;

  /** A received message may have {@code spareBytes} over the limit, which the caller strips. */
  public DelimiterCodec(byte[] delimiter, int maxBytes, int spareBytes) {
    this.spareBytes = spareBytes;
    this.delimiter = delimiter;
    this.maxBytes = maxBytes;
  }

  @Override
  public byte @Nullable [] decode(Input input) throws ProtocolException {
    int at = input.indexOf(delimiter[0], searched);
    while (at >= 0 && !beginsAt(input, at)) {
      at = input.indexOf(delimiter[0], at + 1);
    }
    searched = at < 0 ? input.available() : at;
    MessageLimit.requireWithin(searched - spareBytes, maxBytes);
    if (input.available() - searched < delimiter.length) {
      return null;
    }
    byte[] message = input.readBytes(searched);
    input.skip(delimiter.length);
    searched = 0;
    return message;
  }

  /** Also true if the input ends partway through it. */
  private boolean beginsAt(Input input, int at) {
    for (int i = 1; i < delimiter.length && at + i < input.available(); i++) {
      if (input.peekByte(at + i) != delimiter[i]) {
        return false;
      }
    }
    return true;
  }

  @Override
  public long heapBytes(long wireBytes) {
    return wireBytes;
  }

  @Override
  public void encode(byte[] message, Output output) throws ProtocolException {
    MessageLimit.requireWithin(message.length, maxBytes);
    for (int at = 0; at < message.length; at++) {
      if (message[at] == delimiter[0] && wouldEndAt(message, at)) {
        throw new ProtocolException("a message contains its delimiter, at byte " + at);
      }
    }
    output.write(message).write(delimiter);
  }

  /** A message's tail and the start of the real delimiter can make one too. */
  private boolean wouldEndAt(byte[] message, int at) {
    for (int i = 1; i < delimiter.length; i++) {
      if (delimiter[i]
          != (at + i < message.length ? message[at + i] : delimiter[at + i - message.length])) {
        return false;
      }
    }
    return true;
  }
}

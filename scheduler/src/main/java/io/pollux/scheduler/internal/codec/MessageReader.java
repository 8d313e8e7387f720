package io.pollux.scheduler.internal.codec;

import io.pollux.core.Connection;
import io.pollux.core.Input;
import io.pollux.scheduler.Codec;
import org.jspecify.annotations.Nullable;

/** The reader of one connection's messages. It has the memory budget count what the codec keeps. */
public final class MessageReader<In> {
  private final Connection connection;
  private final Codec<In, ?> codec;
  private long wireBytes;
  private long heapBytes;

  /** The part of that which belongs to other messages, whose parts came between this one's. */
  private long othersBytes;

  private boolean counted;
  private boolean inMessage;

  public MessageReader(Connection connection, Codec<In, ?> codec) {
    this.connection = connection;
    this.codec = codec;
  }

  /** After a message, call {@link #release} once something else counts it, or nothing needs to. */
  public @Nullable In decode(Input input) throws Exception {
    int before = input.available();
    In message = codec.decode(input);
    wireBytes += before - input.available();
    heapBytes = Math.max(0, codec.heapBytes(wireBytes));
    othersBytes = message == null ? 0 : AdaptedCodec.unfinishedBytes(codec);
    inMessage = message == null && !(input.available() == 0 && codec.isBetweenMessages());
    if (message != null) {
      wireBytes = 0;
    } else if (!inMessage) {
      wireBytes = 0;
      release();
    } else if (heapBytes > 0 || counted) {
      keep();
    }
    return message;
  }

  /** Returns false after a whole message, or something that the codec has only skipped. */
  public boolean isInMessage() {
    return inMessage;
  }

  /** Returns the heap that the last message takes. */
  public long heapBytes() {
    return heapBytes - othersBytes;
  }

  /** Counts the last message as kept. */
  public void keep() {
    count(heapBytes);
  }

  public void release() {
    if (counted || othersBytes > 0) {
      count(othersBytes);
    }
  }

  private void count(long bytes) {
    counted = bytes > 0;
    connection.setKeptBytes((int) Math.min(bytes, Integer.MAX_VALUE));
  }
}

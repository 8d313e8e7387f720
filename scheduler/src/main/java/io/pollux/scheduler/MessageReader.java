package io.pollux.scheduler;

import io.pollux.core.Connection;
import io.pollux.core.Input;
import org.jspecify.annotations.Nullable;

/** Decodes one connection's messages, and has the memory budget count what the codec keeps. */
final class MessageReader<In> {
  private final Connection connection;
  private final Codec<In, ?> codec;
  private long wireBytes;
  private long heapBytes;
  private boolean counted;
  private boolean inMessage;

  MessageReader(Connection connection, Codec<In, ?> codec) {
    this.connection = connection;
    this.codec = codec;
  }

  /** After a message, call {@link #release} once something else counts it, or nothing needs to. */
  @Nullable In decode(Input input) throws Exception {
    int before = input.available();
    In message = codec.decode(input);
    wireBytes += before - input.available();
    heapBytes = Math.max(0, codec.heapBytes(wireBytes));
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
  boolean isInMessage() {
    return inMessage;
  }

  /** Returns the heap that the last message takes. */
  long heapBytes() {
    return heapBytes;
  }

  /** Counts the last message as kept. */
  void keep() {
    counted = true;
    connection.setKeptBytes((int) Math.min(heapBytes, Integer.MAX_VALUE));
  }

  void release() {
    if (counted) {
      counted = false;
      connection.setKeptBytes(0);
    }
  }
}

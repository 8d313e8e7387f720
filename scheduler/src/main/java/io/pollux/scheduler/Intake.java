package io.pollux.scheduler;

import io.pollux.core.Connection;
import io.pollux.core.Input;
import org.jspecify.annotations.Nullable;

/**
 * Decodes one connection's messages, and has the loop's budget count the one that is still
 * arriving.
 */
final class Intake<In> {
  private final Connection connection;
  private final Codec<In, ?> codec;
  private long readBytes;
  private long lastBytes;

  Intake(Connection connection, Codec<In, ?> codec) {
    this.connection = connection;
    this.codec = codec;
  }

  @Nullable In decode(Input input) throws Exception {
    int before = input.available();
    In message = codec.decode(input);
    boolean wasKeeping = readBytes > 0;
    readBytes += before - input.available();
    if (message != null) {
      lastBytes = readBytes;
      readBytes = 0;
    }
    if (wasKeeping || readBytes > 0) {
      connection.setKeptBytes((int) Math.min(readBytes, Integer.MAX_VALUE));
    }
    return message;
  }

  /** Returns the size on the wire of the last message. */
  long lastBytes() {
    return lastBytes;
  }
}

package io.pollux.scheduler;

import static java.util.Objects.requireNonNull;

import io.pollux.core.Output;
import java.nio.ByteBuffer;

/** Takes a message from a caller. It is encoded later, on a loop, and again if it is retried. */
final class Messages {
  private Messages() {}

  /** Returns a copy if the message is a buffer, which callers reuse as they do after a write. */
  @SuppressWarnings("unchecked") // a copy has the type of its original
  static <T> T take(T message) {
    return (T)
        switch (requireNonNull(message, "message")) {
          case byte[] bytes -> bytes.clone();
          case ByteBuffer buffer ->
              ByteBuffer.allocate(buffer.remaining())
                  .order(buffer.order())
                  .put(buffer.duplicate())
                  .flip();
          case Output output -> new Output().write(output.toByteArray());
          default -> message;
        };
  }
}

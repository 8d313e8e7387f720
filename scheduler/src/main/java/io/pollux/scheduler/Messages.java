package io.pollux.scheduler;

import static java.util.Objects.requireNonNull;

import io.pollux.core.Output;
import java.nio.ByteBuffer;

/** Takes a message from a caller. It is encoded later, on a loop, and again if it is retried. */
final class Messages {
  private Messages() {}

  /** Returns about what a message takes, or {@code otherwise} if its type does not show that. */
  static int sizeOf(Object message, int otherwise) {
    return switch (message) {
      case byte[] bytes -> bytes.length;
      case CharSequence text -> text.length();
      case ByteBuffer buffer -> buffer.remaining();
      case Output output -> output.size();
      default -> otherwise;
    };
  }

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

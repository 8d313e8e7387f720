package io.pollux.scheduler.internal;

import static java.util.Objects.requireNonNull;

import io.pollux.core.Output;
import java.nio.ByteBuffer;

/** Copies and sizes of callers' messages, which are encoded later, and again if retried. */
public final class Messages {
  private Messages() {}

  /** Returns about what a message takes, or {@code otherwise} if its type does not show that. */
  public static int sizeOf(Object message, int otherwise) {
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
  public static <T> T take(T message) {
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

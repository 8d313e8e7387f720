package io.pollux.testing;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/** Feeds a decoder its input in two parts, as a connection would. */
public final class Splits {
  private Splits() {}

  /** Returns the next message, or null. */
  public interface Decoder<I, T> {
    T decode(I input) throws Exception;
  }

  public static <I, T> List<T> decode(
      byte[] wire,
      int cut,
      Function<byte[], I> inputOf,
      ToIntFunction<I> unread,
      Decoder<I, T> decoder)
      throws Exception {
    List<T> messages = new ArrayList<>();
    int start = 0;
    for (int end : new int[] {cut, wire.length}) {
      I input = inputOf.apply(Arrays.copyOfRange(wire, start, end));
      for (int before = 0; unread.applyAsInt(input) > 0 && unread.applyAsInt(input) != before; ) {
        before = unread.applyAsInt(input);
        T message = decoder.decode(input);
        if (message != null) {
          messages.add(message);
        }
      }
      start = end - unread.applyAsInt(input);
    }
    return messages;
  }
}

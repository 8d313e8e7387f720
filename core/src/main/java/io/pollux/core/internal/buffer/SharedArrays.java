package io.pollux.core.internal.buffer;

import io.pollux.core.internal.control.Budget;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;

/** Counts each large array once, however many loops hold it. For any thread. */
@SuppressWarnings("UndefinedEquals") // identity is what is meant
public final class SharedArrays {
  private final ConcurrentHashMap<byte[], Use> uses = new ConcurrentHashMap<>();
  private final LongConsumer total;

  private record Use(int count, LongConsumer firstUser) {}

  /** {@code total} hears each change of the size of all the arrays. */
  public SharedArrays(LongConsumer total) {
    this.total = total;
  }

  /** If the array is new here, {@code user} hears of its size now and when it has gone. */
  public void add(byte[] array, LongConsumer user) {
    Use use =
        uses.merge(array, new Use(1, user), (old, _) -> new Use(old.count + 1, old.firstUser));
    if (use.count == 1) {
      count(use, Budget.heapBytesOf(array.length));
    }
  }

  public void remove(byte[] array) {
    uses.computeIfPresent(
        array,
        (_, use) -> {
          if (use.count > 1) {
            return new Use(use.count - 1, use.firstUser);
          }
          count(use, -Budget.heapBytesOf(array.length));
          return null;
        });
  }

  private void count(Use use, long bytes) {
    total.accept(bytes);
    use.firstUser.accept(bytes);
  }
}

package io.pollux.core.internal.poller;

import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Heap that is kept for a loop that dies of {@link OutOfMemoryError}, since closing a port and
 * failing a future both allocate. There is one for the process. For any thread.
 */
final class HeapReserve {
  /**
   * G1 allocates only in free regions, of up to a 1024th of the heap. An array of half a region has
   * one to itself.
   */
  private static final int PART_BYTES =
      Math.clamp(Runtime.getRuntime().maxMemory() / 2048, 512 * 1024, 16 * 1024 * 1024);

  /** One to close things with and one to tell of it, as callbacks may use up the first. */
  private static final AtomicReferenceArray<byte @Nullable []> PARTS =
      new AtomicReferenceArray<>(2);

  private HeapReserve() {}

  static void fill() {
    for (int i = 0; i < PARTS.length(); i++) {
      if (PARTS.get(i) == null) {
        PARTS.set(i, new byte[PART_BYTES]);
      }
    }
  }

  static void releaseForClosing() {
    PARTS.set(0, null);
  }

  static void releaseForTelling() {
    PARTS.set(1, null);
  }
}

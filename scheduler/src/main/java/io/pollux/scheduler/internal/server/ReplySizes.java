package io.pollux.scheduler.internal.server;

import io.pollux.core.internal.control.Budget;
import io.pollux.core.internal.control.Budget.Mark;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * The sizes of a server's latest replies, by the kind of their request. A reply cannot be reserved
 * before it exists, so a handler waits for the room that the last ones of its kind took. Small
 * requests then pass while large ones are held back. Every method is for any thread.
 */
public final class ReplySizes {
  private static final int SLOTS = 256;

  /** Each has a kind in its upper half, and one more than a size in its lower. */
  private final AtomicLongArray slots = new AtomicLongArray(SLOTS);

  // The last two replies of kinds that were new. If both were large, the next new kind may be too.
  private volatile int lastNewBytes;
  private volatile int newBytesBefore;
  private volatile boolean hasSeenLarge;

  /** Returns false if no handler has to wait, and small replies need not be recorded. */
  public boolean isInUse(Budget budget) {
    return hasSeenLarge || budget.isPast(Mark.SHORT);
  }

  /**
   * Returns what has to be reserved before a handler runs: zero, or at least {@code leastBytes}.
   */
  public long bytesToReserve(Budget budget, int kind, int leastBytes) {
    int known = sizeIn(slots.get(indexOf(kind)), kind);
    int expected = known < 0 ? Math.min(lastNewBytes, newBytesBefore) : known;
    if (expected > Budget.STREAM_BYTES) {
      return expected; // or a burst of slow handlers would all count on the same room
    }
    int bytes = Math.max(leastBytes, expected);
    return bytes <= Budget.FREE_BYTES || budget.hasRoomFor(bytes) ? 0 : bytes;
  }

  public void record(int kind, long bytes) {
    long before = slots.get(indexOf(kind));
    // One path can have replies of all sizes, so a large one is forgotten only bit by bit.
    int size = Math.clamp(bytes, Math.max(0, sizeIn(before, kind)) / 4 * 3, Integer.MAX_VALUE - 1);
    long slot = (long) kind << Integer.SIZE | (size + 1);
    // Handlers on all cores read these, so what has not changed is not written.
    if (before != slot) {
      slots.set(indexOf(kind), slot);
    }
    if (sizeIn(before, kind) < 0) {
      newBytesBefore = lastNewBytes;
      lastNewBytes = size;
    }
    if (!hasSeenLarge && size > Budget.STREAM_BYTES) {
      hasSeenLarge = true;
    }
  }

  /** Returns -1 if the slot has no size for this kind. */
  private static int sizeIn(long slot, int kind) {
    return (int) (slot >>> Integer.SIZE) == kind ? (int) slot - 1 : -1;
  }

  private static int indexOf(int kind) {
    return (kind ^ (kind >>> 8) ^ (kind >>> 16)) & (SLOTS - 1);
  }
}

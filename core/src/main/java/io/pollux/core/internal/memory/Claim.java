package io.pollux.core.internal.memory;

import io.pollux.core.internal.control.Budget;

/**
 * A reservation that is waiting for room.
 *
 * @param heldBytes what its holder had when it asked
 */
record Claim(Holder holder, Object lane, long bytes, long heldBytes, long number, Runnable then) {
  /** A holder with no more than this has yet to begin. */
  private static final int BEGUN_BYTES = 32 * 1024;

  enum Kind {
    STEP,
    GROWTH,
    NEW;

    static Kind of(long bytes, long heldBytes) {
      if (bytes <= Budget.STEP_BYTES) {
        return STEP;
      }
      return heldBytes > BEGUN_BYTES ? GROWTH : NEW;
    }
  }

  Kind kind() {
    return Kind.of(bytes, heldBytes);
  }
}

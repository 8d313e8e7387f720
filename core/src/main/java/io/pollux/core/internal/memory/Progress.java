package io.pollux.core.internal.memory;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

/** How one holder's peer has been moving its bytes. It takes the time, and does no I/O. */
final class Progress {
  /** Less is a trickle, which must not be a way to keep memory. */
  private static final int STEP_BYTES = 1024;

  /** A receiver that reads nothing still takes a little, as its kernel packs what it has. */
  private static final int PROOF_BYTES = 32 * 1024;

  /** Until then the kernels' buffers take bytes, whether or not the peer does. */
  private static final long SETTLING_NANOS = MILLISECONDS.toNanos(500);

  private static final long STALL_NANOS = SECONDS.toNanos(3);

  /** TCP shows a slow reader's progress only in steps of a segment or more, seconds apart. */
  private static final long STEADY_STALL_NANOS = SECONDS.toNanos(10);

  private long beganNanos;
  private long movedNanos;
  private long excusedNanos;
  private long uncountedBytes;
  private boolean beganWithRoom;
  private long settledBytes;

  void begin(long nowNanos, boolean hasRoom) {
    beganNanos = nowNanos;
    movedNanos = nowNanos;
    beganWithRoom = hasRoom;
  }

  void onMoved(long bytes, long nowNanos) {
    uncountedBytes += bytes;
    settledBytes += nowNanos - beganNanos >= SETTLING_NANOS ? bytes : 0;
    if (uncountedBytes >= STEP_BYTES) {
      uncountedBytes = 0;

      movedNanos = Math.max(movedNanos, nowNanos);
    }
  }

  /** The peer is not to blame for the time up to now, though it has not moved either. */
  void excuse(long nowNanos) {
    excusedNanos = Math.max(excusedNanos, nowNanos);
  }

  long movedNanos() {
    return movedNanos;
  }

  /** The more that wait for it, the sooner it counts as stalled. */
  Standing standing(long nowNanos, int waitingForIt) {
    boolean steady = settledBytes >= PROOF_BYTES;
    long stallNanos = steady ? STEADY_STALL_NANOS : STALL_NANOS;
    if (nowNanos - Math.max(movedNanos, excusedNanos)
        >= stallNanos / (1 + Math.min(waitingForIt / 16, 15))) {
      return Standing.STALLED;
    }
    return steady || beganWithRoom ? Standing.TRUSTED : Standing.UNKNOWN;
  }
}

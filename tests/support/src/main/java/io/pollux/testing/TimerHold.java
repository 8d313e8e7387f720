package io.pollux.testing;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;

/**
 * Keeps timers from firing while I/O and tasks go on, so that a test reaches its state before a
 * short timeout, however long the machine pauses on the way.
 *
 * <p>A loop fires timers in the order of their deadlines, and with {@code workPerPhase(1)} one a
 * turn. A hold is a long row of timers that are due at once, behind which all later ones wait. Each
 * takes a millisecond until the release, so only a loop that runs can use the row up.
 */
public final class TimerHold {
  private static final int TURNS = Waits.PATIENCE_SECONDS * 1000;

  private volatile boolean released;

  private TimerHold() {}

  /**
   * Holds the timers that are set from now on, at most until the test ends.
   *
   * @param loops made with {@code workPerPhase(1)}
   * @param scheduleNow sets a timer with no delay
   */
  public static <L extends Executor> TimerHold begin(
      LeakCheck leaks, List<L> loops, BiConsumer<L, Runnable> scheduleNow) throws Exception {
    TimerHold hold = new TimerHold();
    leaks.closeLater(hold::release);
    for (L loop : loops) {
      Waits.on(
          loop,
          () -> {
            for (int i = 0; i < TURNS; i++) {
              scheduleNow.accept(loop, hold::takeATurn);
            }
            return null;
          });
    }
    return hold;
  }

  private void takeATurn() {
    if (!released) {
      LockSupport.parkNanos(MILLISECONDS.toNanos(1));
    }
  }

  /** Lets the timers fire, once the rest of the row has. Their deadlines have not moved. */
  public void release() {
    released = true;
  }
}

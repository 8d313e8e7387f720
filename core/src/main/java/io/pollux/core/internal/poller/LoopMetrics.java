package io.pollux.core.internal.poller;

import io.pollux.core.internal.jfr.FlightRecording;
import io.pollux.core.internal.jfr.SlowTurnEvent;
import org.jspecify.annotations.Nullable;

/**
 * Times a loop's busy stretches, each of which lasts from the end of one wait for I/O to the start
 * of the next. Only the loop writes here. Any thread may read, and sees all up to the latest
 * stretch.
 */
public final class LoopMetrics {
  static final long NOT_BUSY = -1;

  /** "Recent" is this window and the one before, of 4.3 seconds each. */
  private static final int WINDOW_BITS = 32;

  private final long startNanos = Clock.now();
  private final Window[] windows = {new Window(), new Window()};
  private volatile long busySinceNanos = NOT_BUSY;
  private long busyNanos;
  private @Nullable SlowTurnEvent event;
  volatile @Nullable Watchdog watchdog;

  private static final class Window {
    long number;
    long busyNanos;
    long longestNanos;
  }

  /** What the loop has done lately, with the stretch that it is in. */
  public record Reading(long lagNanos, double busyShare, long busyNanos) {}

  void begin(long nowNanos) {
    busySinceNanos = nowNanos;
    Watchdog watcher = watchdog;
    if (watcher != null) {
      watcher.onBusy();
    }
    if (event == null && FlightRecording.hasBegun()) {
      event = new SlowTurnEvent(); // one for all turns, which make no garbage
    }
    if (event != null) {
      event.begin();
    }
  }

  void end(long nowNanos) {
    long since = busySinceNanos;
    if (since == NOT_BUSY) {
      return;
    }
    long number = nowNanos >> WINDOW_BITS;
    Window window = windows[(int) number & 1];
    if (window.number != number) {
      window.number = number;
      window.busyNanos = 0;
      window.longestNanos = 0;
    }
    window.busyNanos += nowNanos - since;
    window.longestNanos = Math.max(window.longestNanos, nowNanos - since);
    busyNanos += nowNanos - since;
    busySinceNanos = NOT_BUSY;
    if (event != null) {
      event.end();
      event.commit();
    }
  }

  /** Any thread. */
  long busySinceNanos() {
    return busySinceNanos;
  }

  /** Any thread. */
  public Reading read() {
    long since = busySinceNanos;
    long now = Clock.now();
    long current = since == NOT_BUSY ? 0 : now - since;
    long oldest = (now >> WINDOW_BITS) - 1;
    long recent = current;
    long longest = current;
    for (Window window : windows) {
      if (window.number >= oldest) {
        recent += window.busyNanos;
        longest = Math.max(longest, window.longestNanos);
      }
    }
    long span = Math.max(1, now - Math.max(startNanos, oldest << WINDOW_BITS));
    return new Reading(longest, Math.min(1, (double) recent / span), busyNanos);
  }
}

package io.pollux.http.internal.stream;

import static java.util.Objects.requireNonNull;

import io.pollux.core.EventLoop;
import io.pollux.core.Timer;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A timer that finds out when a transfer has stood still. It only looks now and then, so traffic
 * costs it nothing, and a loop that was held up counts as one look. It lives on its loop.
 */
public final class ProgressTimer {
  private static final int LOOKS_PER_TIMEOUT = 4;

  private final EventLoop loop;
  private final LongSupplier moved;
  private final BooleanSupplier isExcused;
  private final Runnable onStalled;
  private Runnable onMoved = () -> {};
  private @Nullable Timer timer;
  private Duration period = Duration.ZERO;
  private long movedBefore;
  private int quietLooks;

  /**
   * Makes one that has yet to be started.
   *
   * @param moved gives a number that changes whenever the transfer moves
   * @param isExcused says whether the peer is free of blame since the last look
   * @param onStalled runs once the timeout has passed with neither. It may start this again.
   */
  public ProgressTimer(
      EventLoop loop, LongSupplier moved, BooleanSupplier isExcused, Runnable onStalled) {
    this.loop = loop;
    this.moved = moved;
    this.isExcused = isExcused;
    this.onStalled = onStalled;
  }

  /** Sets what runs at each look that finds movement. */
  public ProgressTimer whenMoved(Runnable action) {
    onMoved = action;
    return this;
  }

  /** Counts afresh from now. */
  public ProgressTimer start(long timeoutNanos) {
    period = Duration.ofNanos(Math.ceilDiv(timeoutNanos, LOOKS_PER_TIMEOUT));
    movedBefore = moved.getAsLong();
    quietLooks = 0;
    if (timer == null) {
      timer = loop.schedule(period, this::look);
    } else {
      timer.reset(period);
    }
    return this;
  }

  public boolean isRunning() {
    return timer != null;
  }

  public void cancel() {
    if (timer != null) {
      timer.cancel();
      timer = null;
    }
  }

  private void look() {
    long before = movedBefore;
    movedBefore = moved.getAsLong();
    quietLooks = isExcused.getAsBoolean() || movedBefore != before ? 0 : quietLooks + 1;
    if (quietLooks == LOOKS_PER_TIMEOUT) {
      cancel();
      onStalled.run();
      return;
    }
    requireNonNull(timer).reset(period);
    if (movedBefore != before) {
      onMoved.run();
    }
  }
}

package io.pollux.core.internal.poller;

import io.pollux.core.internal.control.Durations;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;

/**
 * A user's timer. One atomic field says when it is due, so any thread can move or cancel it and
 * exactly one of a cancel and a firing wins. The heap follows that field on the loop.
 */
public final class ScheduledTask extends Alarm {
  private static final long NOT_DUE = -1;
  private static final AtomicLongFieldUpdater<ScheduledTask> DUE_NANOS =
      AtomicLongFieldUpdater.newUpdater(ScheduledTask.class, "dueNanos");

  private final Loop loop;
  private final Runnable task;
  private final long periodNanos;
  private volatile long dueNanos = NOT_DUE;

  /** A period of zero means that the task runs once. */
  public ScheduledTask(Loop loop, Runnable task, long periodNanos) {
    this.loop = loop;
    this.task = task;
    this.periodNanos = periodNanos;
  }

  /** Any thread. Replaces the time of the next run. */
  public void start(long deadlineNanos) {
    loop.requireNotStopping();
    DUE_NANOS.lazySet(this, deadlineNanos); // whoever races this updates the heap afterwards too
    if (!updateHeapOnLoop()) {
      dueNanos = NOT_DUE;
      throw Loop.stopped();
    }
  }

  /** Any thread. Returns whether this call prevented a run. */
  public boolean cancel() {
    boolean wasDue = DUE_NANOS.getAndSet(this, NOT_DUE) != NOT_DUE;
    if (wasDue) {
      updateHeapOnLoop();
    }
    return wasDue;
  }

  /** Any thread. */
  public boolean isPending() {
    return dueNanos != NOT_DUE;
  }

  @Override
  protected void fire() {
    long next = periodNanos == 0 ? NOT_DUE : nextTick();
    boolean stillDue = DUE_NANOS.compareAndSet(this, deadlineNanos, next);
    updateHeap();
    if (stillDue) {
      loop.runCallback("a timer", task);
    }
  }

  /** Ticks lie on a grid from the first, so lateness never adds up. Missed ones are skipped. */
  private long nextTick() {
    long now = loop.nowNanos();
    return Clock.plus(now - (now - deadlineNanos) % periodNanos, periodNanos);
  }

  @Override
  protected void stop() {
    dueNanos = NOT_DUE;
    updateHeap();
  }

  /** Unlike {@link Loop#runOrPost}, this allocates nothing on the loop. */
  private boolean updateHeapOnLoop() {
    if (!loop.isOwner()) {
      return loop.post(this::updateHeap);
    }
    updateHeap();
    return true;
  }

  private void updateHeap() {
    long due = dueNanos;
    if (due == NOT_DUE) {
      loop.timers.remove(this);
      loop.resources.remove(this);
    } else {
      loop.timers.set(this, due);
      loop.resources.addTimer(this);
    }
  }

  @Override
  public String toString() {
    return "a timer, due in "
        + Durations.describe(Math.max(0, dueNanos - Clock.now()))
        + ", for "
        + task.getClass().getName();
  }
}

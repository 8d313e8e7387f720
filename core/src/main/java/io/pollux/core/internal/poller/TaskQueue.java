package io.pollux.core.internal.poller;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Tasks from any thread to one loop, in the order they were offered.
 *
 * <p>A producer swaps its task into the first empty slot of a chain of arrays, so the loop never
 * meets a slot that is claimed and not yet filled. Closing offers a marker that no producer passes,
 * so each task is either run by the loop or refused: never both or neither.
 */
public final class TaskQueue {
  private static final int SEGMENT_SLOTS = 256;

  private enum Marker implements Runnable {
    /** Lets go of a task, and keeps its slot from being filled again. */
    TAKEN,
    CLOSED;

    @Override
    public void run() {}
  }

  // The loop writes these two for each task. In the middle of an array, they share a cache line
  // with nothing that producers read.
  private static final int STARTED = 8;
  private static final int COMPLETED = 9;
  private final long[] counts = new long[18];

  private Segment oldest = new Segment(0);
  private volatile Segment newest = oldest;

  private static final class Segment {
    /** How many tasks came before this segment's first. */
    final long start;

    final AtomicReferenceArray<@Nullable Runnable> slots =
        new AtomicReferenceArray<>(SEGMENT_SLOTS);

    /** At least so many slots have had a task. A slow producer can set it back. */
    final AtomicInteger filledHint = new AtomicInteger();

    @Nullable Segment next;

    Segment(long start) {
      this.start = start;
    }

    /** Returns the index of the first slot that has not had a task. */
    int filled() {
      for (int index = filledHint.get(); index < SEGMENT_SLOTS; index++) {
        Runnable content = slots.get(index);
        if (content == null || content == Marker.CLOSED) {
          return index;
        }
      }
      return SEGMENT_SLOTS;
    }
  }

  /** Any thread. Returns false if the queue is closed. */
  boolean offer(Runnable task) {
    for (Segment segment = newest; ; segment = extend(segment)) {
      for (int index = segment.filledHint.get(); index < SEGMENT_SLOTS; index++) {
        Runnable found = segment.slots.compareAndExchange(index, null, task);
        if (found == null) {
          segment.filledHint.setRelease(task == Marker.CLOSED ? index : index + 1);
          return true;
        }
        if (found == Marker.CLOSED) {
          return false;
        }
      }
    }
  }

  private synchronized Segment extend(Segment full) {
    if (full.equals(newest)) {
      full.next = new Segment(full.start + SEGMENT_SLOTS);
      newest = full.next;
    }
    return newest;
  }

  boolean isEmpty() {
    return offeredCount() == counts[STARTED];
  }

  /** Runs at most {@code budget} of the tasks offered so far. Returns whether there were any. */
  boolean run(int budget, Consumer<Runnable> runner) {
    long started = counts[STARTED];
    long end = Math.min(offeredCount(), started + budget);
    runUpTo(end, runner);
    return end > started;
  }

  /** Refuses further tasks, and runs every one that was accepted. */
  void close(Consumer<Runnable> runner) {
    offer(Marker.CLOSED);
    runUpTo(offeredCount(), runner);
  }

  /** Any thread. */
  public int pendingCount() {
    long started = counts[STARTED];
    return Math.clamp(offeredCount() - started, 0, Integer.MAX_VALUE);
  }

  /** Any thread, though others may see it late. */
  public long completedCount() {
    return counts[COMPLETED];
  }

  private long offeredCount() {
    Segment segment = newest;
    return segment.start + segment.filled();
  }

  private void runUpTo(long end, Consumer<Runnable> runner) {
    while (counts[STARTED] < end) {
      runner.accept(take());
      counts[COMPLETED]++;
    }
  }

  private Runnable take() {
    if (counts[STARTED] == oldest.start + SEGMENT_SLOTS) {
      Segment spent = oldest;
      oldest = requireNonNull(spent.next);
      spent.next = null; // from the old generation, it would keep all later ones alive
    }
    int index = (int) (counts[STARTED]++ - oldest.start);
    Runnable task = requireNonNull(oldest.slots.get(index));
    oldest.slots.setRelease(index, Marker.TAKEN);
    return task;
  }
}

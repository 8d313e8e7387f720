package io.pollux.core.internal.poller;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Alarms by deadline, and then by the order they were set in. Each knows its place in the heap, so
 * moving or removing one takes logarithmic time and leaves nothing behind. It reads no clock.
 */
public final class TimerHeap {
  private static final int INITIAL_CAPACITY = 64;

  /**
   * Half the levels of a binary heap, and so half the moves, each of which the collector tracks.
   */
  private static final int CHILDREN = 4;

  private @Nullable Alarm[] heap = new Alarm[INITIAL_CAPACITY];
  private int size;
  private long nextSequence;

  /** Hears that the earliest deadline may have changed. */
  Runnable onFirstChanged = () -> {};

  /** Adds the alarm, or moves it if it is here already. */
  public void set(Alarm alarm, long deadlineNanos) {
    boolean wasFirst = alarm.heapIndex == 0;
    alarm.deadlineNanos = deadlineNanos;
    alarm.sequence = nextSequence++;
    if (alarm.heapIndex == Alarm.NOT_SET && size == heap.length) {
      heap = Arrays.copyOf(heap, size * 2);
    }
    settle(alarm, alarm.heapIndex == Alarm.NOT_SET ? size++ : alarm.heapIndex);
    if (wasFirst || alarm.heapIndex == 0) {
      onFirstChanged.run();
    }
  }

  /** Does nothing if the alarm is not here. */
  public void remove(Alarm alarm) {
    int index = alarm.heapIndex;
    if (index == Alarm.NOT_SET) {
      return;
    }
    alarm.heapIndex = Alarm.NOT_SET;
    Alarm last = at(--size);
    heap[size] = null;
    if (index < size) {
      settle(last, index);
    }
    if (heap.length > INITIAL_CAPACITY && size < heap.length / 4) {
      heap = Arrays.copyOf(heap, heap.length / 2);
    }
    if (index == 0) {
      onFirstChanged.run();
    }
  }

  /** Any thread, though others may see it late. */
  public int size() {
    return size;
  }

  Stream<Alarm> alarms() {
    return IntStream.range(0, size).mapToObj(this::at);
  }

  /** Returns the earliest deadline, or {@link Clock#NEVER}. */
  public long nextDeadline() {
    return size == 0 ? Clock.NEVER : at(0).deadlineNanos;
  }

  /** Fires at most {@code budget} due alarms. One that is set meanwhile ends the pass. */
  void fireDue(long nowNanos, int budget) {
    long firstNewSequence = nextSequence;
    while (budget-- > 0 && nextDeadline() <= nowNanos && at(0).sequence < firstNewSequence) {
      Alarm due = at(0);
      remove(due);
      due.fire();
    }
  }

  /** Moves the hole at {@code index} up or down until {@code alarm} fits in it. */
  private void settle(Alarm alarm, int index) {
    while (index > 0 && precedes(alarm, at((index - 1) / CHILDREN))) {
      int parent = (index - 1) / CHILDREN;
      place(at(parent), index);
      index = parent;
    }
    while ((long) CHILDREN * index + 1 < size) {
      int child = earliestOfSiblings(CHILDREN * index + 1);
      if (!precedes(at(child), alarm)) {
        break;
      }
      place(at(child), index);
      index = child;
    }
    place(alarm, index);
  }

  private int earliestOfSiblings(int first) {
    int earliest = first;
    for (int i = first + 1; i < Math.min(first + CHILDREN, size); i++) {
      if (precedes(at(i), at(earliest))) {
        earliest = i;
      }
    }
    return earliest;
  }

  private static boolean precedes(Alarm a, Alarm b) {
    return a.deadlineNanos != b.deadlineNanos
        ? a.deadlineNanos < b.deadlineNanos
        : a.sequence < b.sequence;
  }

  private void place(Alarm alarm, int index) {
    heap[index] = alarm;
    alarm.heapIndex = index;
  }

  private Alarm at(int index) {
    return requireNonNull(heap[index]);
  }
}

package io.pollux.core.internal.poller;

import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Tasks from any thread to one loop, in the order they were offered.
 *
 * <p>Producers push on a stack, which the loop takes whole and reverses. Closing swaps a marker
 * into the same reference, so each task is either taken by the loop or refused: never both or
 * neither.
 */
public final class TaskQueue {
  private static final Node CLOSED = new Node(() -> {});

  private final AtomicReference<@Nullable Node> newest = new AtomicReference<>();
  private @Nullable Node taken;
  private int takenCount;
  private long completedCount;

  private static final class Node {
    final Runnable task;
    @Nullable Node next;

    /** How many nodes the stack has with this one, so that counting takes no atomic of its own. */
    int depth;

    Node(Runnable task) {
      this.task = task;
    }
  }

  /** Any thread. Returns false if the queue is closed. */
  boolean offer(Runnable task) {
    Node node = new Node(task);
    do {
      node.next = newest.get();
      if (node.next == CLOSED) {
        return false;
      }
      node.depth = node.next == null ? 1 : node.next.depth + 1;
    } while (!newest.compareAndSet(node.next, node));
    return true;
  }

  boolean isEmpty() {
    Node node = newest.get();
    return taken == null && (node == null || node == CLOSED);
  }

  /** Runs at most {@code budget} of the tasks offered so far. Returns whether there were any. */
  boolean run(int budget, Consumer<Runnable> runner) {
    if (isEmpty()) {
      return false;
    }
    if (taken == null) {
      take(newest.getAndSet(null));
    }
    runTaken(budget, runner);
    return true;
  }

  /** Refuses further tasks, and runs every one that was accepted. */
  void close(Consumer<Runnable> runner) {
    Node last = newest.getAndSet(CLOSED);
    runTaken(Long.MAX_VALUE, runner);
    if (last != CLOSED) {
      take(last);
      runTaken(Long.MAX_VALUE, runner);
    }
  }

  /** Any thread. */
  public int pendingCount() {
    Node node = newest.get();
    return takenCount + (node == null ? 0 : node.depth);
  }

  /** Any thread, though others may see it late. */
  public long completedCount() {
    return completedCount;
  }

  private void take(@Nullable Node stack) {
    takenCount = stack == null ? 0 : stack.depth;
    taken = reverse(stack);
  }

  private void runTaken(long budget, Consumer<Runnable> runner) {
    for (Node node = taken; node != null && budget-- > 0; node = taken) {
      taken = node.next;
      takenCount--;
      runner.accept(node.task);
      completedCount++;
    }
  }

  private static @Nullable Node reverse(@Nullable Node node) {
    Node reversed = null;
    while (node != null) {
      Node rest = node.next;
      node.next = reversed;
      reversed = node;
      node = rest;
    }
    return reversed;
  }
}

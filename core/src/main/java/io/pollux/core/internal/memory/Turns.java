package io.pollux.core.internal.memory;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The holders that wait to gather more of a message. One of each queue may go on past the budget,
 * so parts of messages cannot fill it and wait for each other.
 *
 * <p>Each listener has a queue of its own, and outgoing connections have one, since a request may
 * need a nested one before it frees anything. Every method is for any thread.
 */
final class Turns {
  private final Map<Object, Queue> queues = new HashMap<>();
  private final Map<Holder, Object> keys = new HashMap<>();
  private volatile int waiting;

  private static final class Queue {
    final LinkedHashSet<Holder> waiters = new LinkedHashSet<>();
    @Nullable Holder current;
    boolean newestIsNext;
  }

  int waiting() {
    return waiting;
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // written only under the lock
  synchronized void join(Holder holder, Object key) {
    keys.put(holder, key);
    Queue queue = queues.computeIfAbsent(key, _ -> new Queue());
    holder.setPlace(Holder.Place.WAITING);
    queue.waiters.add(holder);
    waiting++;
    advance(queue);
  }

  synchronized void setPaused(Holder holder, boolean paused) {
    Queue queue = queues.get(keys.get(holder));
    if (queue != null && holder.equals(queue.current)) {
      holder.setPlace(paused ? Holder.Place.PAUSED_IN_TURN : Holder.Place.HAS_TURN);
    }
  }

  /** Ends the holder's wait or its turn. */
  @SuppressWarnings("NonAtomicVolatileUpdate")
  synchronized void leave(Holder holder) {
    Object key = keys.remove(holder);
    Queue queue = queues.get(key);
    if (queue == null) {
      return;
    }
    waiting -= queue.waiters.remove(holder) ? 1 : 0;
    if (holder.equals(queue.current)) {
      queue.current = null;
    }
    holder.setPlace(Holder.Place.NONE);
    advance(queue);
    if (queue.current == null) {
      queues.remove(key);
    }
  }

  /**
   * Whether a waiter has stalled shows only in its turn. So the oldest and the newest alternate:
   * nobody starves, and a crowd that has stalled does not stand before every newcomer.
   */
  @SuppressWarnings("NonAtomicVolatileUpdate")
  private void advance(Queue queue) {
    if (queue.current == null && !queue.waiters.isEmpty()) {
      Holder next = queue.newestIsNext ? queue.waiters.removeLast() : queue.waiters.removeFirst();
      waiting--;
      queue.newestIsNext = !queue.newestIsNext;
      queue.current = next;
      next.setPlace(Holder.Place.HAS_TURN);
    }
  }
}

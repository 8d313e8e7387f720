package io.pollux.scheduler.internal.server;

import io.pollux.scheduler.internal.LoopContext;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A service's connections, and which to evict at its limit: the one that has had no request to work
 * on for longest, whether it is idle or trickling. Every method is for any thread.
 */
final class ConnectionRegistry<T> {
  private final int limit;
  private final Set<T> all = ConcurrentHashMap.newKeySet();
  private final Set<T> counted = new HashSet<>();

  /**
   * For each loop, so that they share no lock while they work: the time since which each is spare.
   */
  private final List<LinkedHashMap<T, Long>> spare;

  ConnectionRegistry(int limit, int contexts) {
    this.limit = limit;
    spare = Stream.generate(LinkedHashMap<T, Long>::new).limit(contexts).toList();
  }

  /** Returns false if it is full of busy connections. The evictor must not block or call back. */
  synchronized boolean admit(T newcomer, Consumer<T> evictor) {
    if (counted.size() >= limit) {
      T victim = takeLongestSpare();
      if (victim == null) {
        return false;
      }
      counted.remove(victim);
      evictor.accept(victim);
    }
    counted.add(newcomer);
    all.add(newcomer);
    return true;
  }

  void markSpare(T member, LoopContext context, long nowNanos) {
    LinkedHashMap<T, Long> shard = spare.get(context.index);
    synchronized (shard) {
      shard.putLast(member, nowNanos);
    }
  }

  void markBusy(T member, LoopContext context) {
    LinkedHashMap<T, Long> shard = spare.get(context.index);
    synchronized (shard) {
      shard.remove(member);
    }
  }

  synchronized void remove(T member, LoopContext context) {
    markBusy(member, context);
    counted.remove(member);
    all.remove(member);
  }

  /** Includes those that have been evicted and are still closing. */
  Set<T> members() {
    return all;
  }

  private @Nullable T takeLongestSpare() {
    while (true) {
      Map.Entry<T, Long> oldest = null;
      Map<T, Long> home = null;
      for (LinkedHashMap<T, Long> shard : spare) {
        synchronized (shard) {
          Map.Entry<T, Long> first = shard.firstEntry();
          if (first != null && (oldest == null || first.getValue() - oldest.getValue() < 0)) {
            oldest = first;
            home = shard;
          }
        }
      }
      if (oldest == null || home == null) {
        return null;
      }
      synchronized (home) {
        if (home.remove(oldest.getKey(), oldest.getValue()) && counted.contains(oldest.getKey())) {
          return oldest.getKey();
        }
      }
    }
  }
}

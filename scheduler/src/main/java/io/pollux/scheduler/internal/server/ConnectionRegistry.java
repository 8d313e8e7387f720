package io.pollux.scheduler.internal.server;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A service's connections, and which to evict at its limit: the one that has had no request to work
 * on for longest, whether it is idle or trickling. Every method is for any thread.
 */
final class ConnectionRegistry {
  private final int limit;
  private final Set<AcceptedConnection> all = ConcurrentHashMap.newKeySet();
  private int counted;

  /**
   * For each loop, so that they share no lock while they work: the time since which each is spare.
   */
  private final List<LinkedHashMap<AcceptedConnection, Long>> spare;

  ConnectionRegistry(int limit, int contexts) {
    this.limit = limit;
    spare = Stream.generate(LinkedHashMap<AcceptedConnection, Long>::new).limit(contexts).toList();
  }

  /** Returns false if it is full of busy connections. */
  synchronized boolean admit(AcceptedConnection newcomer) {
    if (counted >= limit) {
      AcceptedConnection victim = takeLongestSpare();
      if (victim == null) {
        return false;
      }
      uncount(victim);
      victim.evict();
    }
    newcomer.counted = true;
    counted++;
    all.add(newcomer);
    return true;
  }

  private void uncount(AcceptedConnection accepted) {
    counted -= accepted.counted ? 1 : 0;
    accepted.counted = false;
  }

  void markSpare(AcceptedConnection accepted, long nowNanos) {
    LinkedHashMap<AcceptedConnection, Long> shard = spare.get(accepted.context.index);
    synchronized (shard) {
      shard.putLast(accepted, nowNanos);
    }
  }

  void markBusy(AcceptedConnection accepted) {
    LinkedHashMap<AcceptedConnection, Long> shard = spare.get(accepted.context.index);
    synchronized (shard) {
      shard.remove(accepted);
    }
  }

  synchronized void remove(AcceptedConnection accepted) {
    markBusy(accepted);
    uncount(accepted);
    all.remove(accepted);
  }

  /** Includes those that have been evicted and are still closing. */
  Set<AcceptedConnection> connections() {
    return all;
  }

  private @Nullable AcceptedConnection takeLongestSpare() {
    while (true) {
      Map.Entry<AcceptedConnection, Long> oldest = null;
      Map<AcceptedConnection, Long> home = null;
      for (LinkedHashMap<AcceptedConnection, Long> shard : spare) {
        synchronized (shard) {
          Map.Entry<AcceptedConnection, Long> first = shard.firstEntry();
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
        if (home.remove(oldest.getKey(), oldest.getValue()) && oldest.getKey().counted) {
          return oldest.getKey();
        }
      }
    }
  }
}

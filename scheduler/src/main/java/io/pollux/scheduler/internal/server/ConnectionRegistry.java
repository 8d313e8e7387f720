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
  private final Set<Member> all = ConcurrentHashMap.newKeySet();
  private int counted;

  /**
   * For each loop, so that they share no lock while they work: the time since which each is spare.
   */
  private final List<LinkedHashMap<Member, Long>> spare;

  ConnectionRegistry(int limit, int contexts) {
    this.limit = limit;
    spare = Stream.generate(LinkedHashMap<Member, Long>::new).limit(contexts).toList();
  }

  /** Returns false if it is full of busy connections. */
  synchronized boolean admit(Member newcomer) {
    if (counted >= limit) {
      Member victim = takeLongestSpare();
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

  private void uncount(Member member) {
    counted -= member.counted ? 1 : 0;
    member.counted = false;
  }

  void markSpare(Member member, long nowNanos) {
    LinkedHashMap<Member, Long> shard = spare.get(member.context.index);
    synchronized (shard) {
      shard.putLast(member, nowNanos);
    }
  }

  void markBusy(Member member) {
    LinkedHashMap<Member, Long> shard = spare.get(member.context.index);
    synchronized (shard) {
      shard.remove(member);
    }
  }

  synchronized void remove(Member member) {
    markBusy(member);
    uncount(member);
    all.remove(member);
  }

  /** Includes those that have been evicted and are still closing. */
  Set<Member> members() {
    return all;
  }

  private @Nullable Member takeLongestSpare() {
    while (true) {
      Map.Entry<Member, Long> oldest = null;
      Map<Member, Long> home = null;
      for (LinkedHashMap<Member, Long> shard : spare) {
        synchronized (shard) {
          Map.Entry<Member, Long> first = shard.firstEntry();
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

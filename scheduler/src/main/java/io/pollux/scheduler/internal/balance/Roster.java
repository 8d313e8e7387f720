package io.pollux.scheduler.internal.balance;

import io.pollux.scheduler.internal.pool.PooledHandler;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Some members, with the tables that choose among them at a cost that does not depend on their
 * number. It is made anew when they change, and each table when it is first needed. Every method is
 * for any thread.
 */
final class Roster<K, H extends PooledHandler> {
  private static final int SLOTS = 1 << 16;

  /** With this many for each unit of weight, shares are within about a sixteenth of fair. */
  private static final int POINTS = 256;

  private static final long GOLDEN = 0x9e3779b97f4a7c15L;

  final List<Member<K, H>> members;
  final List<K> keys;
  private final boolean weighted;

  // Indexes of members. Two threads may both make one, and make the same.
  private volatile char @Nullable [] turns;
  private volatile char @Nullable [] slots;

  Roster(List<Member<K, H>> members) {
    this.members = members;
    keys = members.stream().map(Member::key).toList();
    weighted = members.stream().mapToInt(Member::weight).distinct().count() > 1;
  }

  /** Returns the index of the member whose turn this is. */
  int indexAt(long turn) {
    char[] order = turns;
    if (order == null) {
      order = smoothOrder();
      turns = order;
    }
    return order[Math.floorMod(turn, order.length)];
  }

  /** Each step credits every member its weight, and the richest pays for a turn, as in nginx. */
  private char[] smoothOrder() {
    int[] weights = members.stream().mapToInt(member -> weighted ? member.weight() : 1).toArray();
    int[] credit = new int[weights.length];
    char[] order = new char[IntStream.of(weights).sum()];
    for (int step = 0; step < order.length; step++) {
      int richest = weighted ? 0 : step;
      for (int i = 0; weighted && i < weights.length; i++) {
        credit[i] += weights[i];
        richest = credit[i] > credit[richest] ? i : richest;
      }
      credit[richest] -= order.length;
      order[step] = (char) richest;
    }
    return order;
  }

  Member<K, H> ownerOf(long hash) {
    char[] owners = slots;
    if (owners == null) {
      owners = ring();
      slots = owners;
    }
    return members.get(owners[(int) hash & (SLOTS - 1)]);
  }

  /**
   * A ring of slots. Each member claims points by its name alone, the higher claim takes a point
   * that two want, and a slot with no point goes with the one before it. So the order of the
   * members does not matter, and only a member's own slots change hands when it comes or goes.
   */
  private char[] ring() {
    char[] owners = new char[SLOTS];
    long[] claims = new long[SLOTS];
    int claimed = 0;
    for (int i = 0; i < members.size(); i++) {
      long seed = hash(members.get(i).pool().name);
      for (int point = 0; point < POINTS * members.get(i).weight(); point++) {
        long claim = mix(seed + point * GOLDEN);
        claimed = (int) claim & (SLOTS - 1);
        if ((claim >>> 1 | 1) > claims[claimed]) {
          claims[claimed] = claim >>> 1 | 1;
          owners[claimed] = (char) i;
        }
      }
    }
    for (int slot = claimed + 1; slot < claimed + SLOTS; slot++) {
      if (claims[slot % SLOTS] == 0) {
        owners[slot % SLOTS] = owners[(slot - 1) % SLOTS];
      }
    }
    return owners;
  }

  /** FNV-1a, and then mixed. Processes of different versions must agree, so it can never change. */
  static long hash(String text) {
    long hash = 0xcbf29ce484222325L;
    for (int i = 0; i < text.length(); i++) {
      hash = (hash ^ text.charAt(i)) * 0x100000001b3L;
    }
    return mix(hash);
  }

  /** The last step of SplitMix64. */
  static long mix(long value) {
    long mixed = (value ^ (value >>> 30)) * 0xbf58476d1ce4e5b9L;
    mixed = (mixed ^ (mixed >>> 27)) * 0x94d049bb133111ebL;
    return mixed ^ (mixed >>> 31);
  }

  /**
   * Of equals it takes one with a connection ready, unless weights ask for turns, and else the one
   * whose turn it is.
   */
  @Nullable Member<K, H> leastLoaded(long turn, List<Member<K, H>> passedOver) {
    Member<K, H> best = null;
    double least = Double.MAX_VALUE;
    for (int i = 0, first = members.size() < 2 ? 0 : indexAt(turn); i < members.size(); i++) {
      Member<K, H> member = members.get((first + i) % members.size());
      double cost = member.load() + (weighted || member.pool().isWarm() ? 0 : 1e-12);
      if (cost < least && !member.pool().isClosed() && !passedOver.contains(member)) {
        best = member;
        least = cost;
      }
    }
    return best;
  }
}

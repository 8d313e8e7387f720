package io.pollux.scheduler;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Chooses among a group's members, and sets failing ones aside. Every method is for any thread. */
final class Balancer<In, Out> {
  private final List<Member> members = new ArrayList<>();
  private int failuresAllowed = 3;
  private long coolDownNanos = SECONDS.toNanos(5);
  private int turn;

  /** What a request has shown about the member that had it. */
  enum Verdict {
    WORKS,
    FAILS,
    NONE
  }

  private final class Member {
    final Target<In, Out> target;
    int failures;
    long asideUntilNanos;

    /** The one request that is finding out whether it has recovered. */
    @Nullable Route trial;

    Member(Target<In, Out> target) {
      this.target = target;
    }

    boolean isAside() {
      return failures >= failuresAllowed || target.pool.isClosed();
    }

    /** Less is better: the load for its capacity, and then whether a connection is ready. */
    double cost() {
      Pool<In, Out> pool = target.pool;
      double capacity = (double) pool.settings.maxConnections() * pool.depth;
      return pool.load() / capacity + (pool.isWarm() ? 0 : 1e-12);
    }
  }

  /** One request's way through the members, none of which it visits twice. */
  final class Route {
    private final List<Member> visited = new ArrayList<>(1);
    private @Nullable Member current;

    /** Returns null if no member is left. */
    @Nullable Pool<In, Out> next() {
      synchronized (Balancer.this) {
        current = choose(this);
        if (current == null) {
          return null;
        }
        visited.add(current);
        return current.target.pool;
      }
    }

    /** Only the first call for each member counts. */
    void leave(Verdict verdict) {
      synchronized (Balancer.this) {
        if (current != null) {
          judge(current, this, verdict);
          current = null;
        }
      }
    }
  }

  private @Nullable Member choose(Route route) {
    Member best = null;
    turn++;
    for (int i = 0; i < members.size(); i++) {
      Member member = members.get(Math.floorMod(turn + i, members.size()));
      if (route.visited.contains(member)) {
        continue;
      }
      // Only a fresh request makes the trial: one that has failed before may have no second chance.
      if (route.visited.isEmpty()
          && member.isAside()
          && !member.target.pool.isClosed()
          && member.trial == null
          && System.nanoTime() - member.asideUntilNanos >= 0) {
        member.trial = route;
        return member;
      }
      // One that is set aside is still better than nobody.
      if (best == null
          || (best.isAside() == member.isAside() ? member.cost() < best.cost() : best.isAside())) {
        best = member;
      }
    }
    return best;
  }

  private void judge(Member member, Route route, Verdict verdict) {
    if (route.equals(member.trial)) {
      member.trial = null;
    }
    if (verdict == Verdict.WORKS) {
      member.failures = 0;
    } else if (verdict == Verdict.FAILS) {
      member.failures = Math.min(member.failures + 1, failuresAllowed);
      member.asideUntilNanos = System.nanoTime() + coolDownNanos;
    }
  }

  synchronized void setAsideAfter(int failures, long nanos) {
    failuresAllowed = failures;
    coolDownNanos = nanos;
  }

  synchronized boolean add(Target<In, Out> target) {
    return !targets(false).contains(target) && members.add(new Member(target));
  }

  synchronized boolean remove(Target<In, Out> target) {
    return members.removeIf(member -> member.target.equals(target));
  }

  synchronized List<Target<In, Out>> targets(boolean onlyAside) {
    return members.stream()
        .filter(member -> !onlyAside || member.isAside())
        .map(member -> member.target)
        .toList();
  }
}

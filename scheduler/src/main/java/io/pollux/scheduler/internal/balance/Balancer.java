package io.pollux.scheduler.internal.balance;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.pollux.scheduler.internal.Checks;
import io.pollux.scheduler.internal.Durations;
import io.pollux.scheduler.internal.RequestPhase;
import io.pollux.scheduler.internal.pool.Pool;
import io.pollux.scheduler.internal.pool.PooledHandler;
import io.pollux.scheduler.internal.pool.RequestFailure;
import io.pollux.scheduler.internal.pool.Route;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the least loaded of a group's members, and passes over failing ones. Every method is for
 * any thread. Requests read an immutable list of the members, so only changes to it take its lock.
 *
 * @param <K> what users know a member by
 */
public final class Balancer<K, H extends PooledHandler> {
  private volatile List<Member<K, H>> members = List.of();
  private volatile Health.Policy policy = new Health.Policy(3, SECONDS.toNanos(5));

  /** Where the next search starts, so that equal members take turns. */
  private final AtomicInteger turn = new AtomicInteger();

  private record Member<K, H extends PooledHandler>(K key, Pool<H> pool, Health health) {
    boolean isAside(Health.Policy policy) {
      return health.isAside(policy) || pool.isClosed();
    }

    /** Less is better: the load for its capacity, and then whether a connection is ready. */
    double cost() {
      double capacity = (double) pool.settings.maxConnections() * pool.fixedDepth;
      return pool.load() / capacity + (pool.isWarm() ? 0 : 1e-12);
    }
  }

  /** Returns one request's way through the members, none of which it visits twice. */
  public Route<H> newRoute() {
    return new MemberRoute();
  }

  /** Returns what a request fails with if its route has no pool at all. */
  public static RequestFailure noMembers() {
    return new RequestFailure("a group", RequestPhase.QUEUE, false, "it has no members", null);
  }

  private final class MemberRoute implements Route<H> {
    private final List<Pool<H>> visited = new ArrayList<>(1);
    private @Nullable Member<K, H> current;

    @Override
    public synchronized @Nullable Pool<H> next() {
      current = choose();
      if (current == null) {
        return null;
      }
      visited.add(current.pool);
      return current.pool;
    }

    @Override
    public synchronized void leave(Verdict verdict) {
      if (current != null) {
        current.health.judge(this, verdict, policy);
        current = null;
      }
    }

    private @Nullable Member<K, H> choose() {
      List<Member<K, H>> all = members;
      Health.Policy rules = policy;
      int start = all.size() > 1 ? turn.incrementAndGet() : 0;
      Member<K, H> best = null;
      for (int i = 0; i < all.size(); i++) {
        Member<K, H> member = all.get(Math.floorMod(start + i, all.size()));
        if (visited.contains(member.pool)) {
          continue;
        }
        // Only a fresh request makes the trial: one that has failed may have no second chance.
        if (visited.isEmpty()
            && !member.pool.isClosed()
            && member.health.tryBeginTrial(this, rules)) {
          return member;
        }
        // One that is set aside is still better than nobody.
        if (best == null
            || (best.isAside(rules) == member.isAside(rules)
                ? member.cost() < best.cost()
                : best.isAside(rules))) {
          best = member;
        }
      }
      return best;
    }
  }

  public void setAsideAfter(int failures, Duration coolDown) {
    policy =
        new Health.Policy(
            Checks.atLeast(1, failures, "failures"), Durations.positiveNanos(coolDown, "coolDown"));
  }

  /** Returns false, and asks for no pool, if it is a member already. */
  public synchronized boolean add(K key, Supplier<Pool<H>> pool) {
    if (keys().contains(key)) {
      return false;
    }
    members =
        Stream.concat(members.stream(), Stream.of(new Member<>(key, pool.get(), new Health())))
            .toList();
    return true;
  }

  /** Returns the member's pool, or null if it is not one. */
  public synchronized @Nullable Pool<H> remove(K key) {
    int index = keys().indexOf(key);
    if (index < 0) {
      return null;
    }
    List<Member<K, H>> rest = new ArrayList<>(members);
    Pool<H> pool = rest.remove(index).pool;
    members = List.copyOf(rest);
    return pool;
  }

  public List<K> keys() {
    return members.stream().map(Member::key).toList();
  }

  public List<K> keysSetAside() {
    return members.stream().filter(member -> member.isAside(policy)).map(Member::key).toList();
  }

  public List<Pool<H>> pools() {
    return members.stream().map(Member::pool).toList();
  }
}

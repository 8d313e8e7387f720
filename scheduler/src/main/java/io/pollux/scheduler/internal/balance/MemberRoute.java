package io.pollux.scheduler.internal.balance;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pollux.scheduler.internal.CallFuture;
import io.pollux.scheduler.internal.pool.Pool;
import io.pollux.scheduler.internal.pool.PoolChooser;
import io.pollux.scheduler.internal.pool.PooledHandler;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One request's way through a group's members, none of which it visits twice. For any thread. */
public final class MemberRoute<K, H extends PooledHandler, Q, A> implements PoolChooser<H> {
  /** How often a strategy is asked again, before the least load decides. */
  private static final int TRIES_MAX = 16;

  private final Balancer<K, H, Q, A> balancer;
  private final @Nullable Q request;
  private final boolean judgesAnswers;
  private final boolean hashed;
  private final long hash;
  private final Strategy<K, Q> strategy;
  private final List<Member<K, H>> visited = new ArrayList<>(1);
  private volatile @Nullable Member<K, H> current;
  private volatile boolean answerFailed;

  MemberRoute(
      Balancer<K, H, Q, A> balancer,
      Strategy<K, Q> strategy,
      @Nullable Q request,
      boolean judgesAnswers) {
    this.balancer = balancer;
    this.strategy = strategy;
    this.request = request;
    this.judgesAnswers = judgesAnswers;
    String key = request == null ? null : strategy.key.apply(request);
    hashed = key != null;
    hash = key == null ? 0 : Roster.hash(key);
  }

  @Override
  public synchronized @Nullable Pool<H> next() {
    current = balancer.isClosed() && visited.isEmpty() ? null : choose(balancer.view());
    if (current == null) {
      return null;
    }
    visited.add(current);
    return current.pool();
  }

  /** Returns the member that it was given last. */
  public synchronized K member() {
    return visited.getLast().key();
  }

  private @Nullable Member<K, H> choose(Balancer.View<K, H> view) {
    // Only a fresh request makes the trial: one that has failed may have no second chance.
    Member<K, H> chosen = visited.isEmpty() ? beginTrial(view) : null;
    for (int i = 0; chosen == null && i < view.ranks().size(); i++) {
      chosen = choose(view.ranks().get(i));
    }
    // One that is closed refuses the request, and says why.
    return chosen == null && visited.isEmpty() && !view.ranks().isEmpty()
        ? view.ranks().getFirst().members.getFirst()
        : chosen;
  }

  private @Nullable Member<K, H> beginTrial(Balancer.View<K, H> view) {
    for (int i = 0; i < view.onTrial().size(); i++) {
      Member<K, H> member = view.onTrial().get(i);
      boolean mayGoThere =
          member.health().isDueForTrial()
              && !member.pool().isClosed()
              && (!hashed || member.backup() || member.equals(view.mains().ownerOf(hash)));
      if (mayGoThere && member.health().tryBeginTrial(this)) {
        return member;
      }
    }
    return null;
  }

  private @Nullable Member<K, H> choose(Roster<K, H> roster) {
    // The user's function is asked once, and on the caller's thread.
    if (strategy.kind == Strategy.Kind.CUSTOM && request != null && visited.isEmpty()) {
      int index = roster.keys.indexOf(strategy.chooser.apply(request, roster.keys));
      if (index < 0) {
        throw new IllegalArgumentException(
            "the chooser must return one of the members that it is given");
      }
      return roster.members.get(index);
    }
    boolean byTable = hashed || strategy.kind == Strategy.Kind.ROUND_ROBIN;
    long probe = hash;
    for (int tries = 0; byTable && tries < TRIES_MAX; tries++) {
      Member<K, H> member =
          hashed ? roster.ownerOf(probe) : roster.members.get(roster.indexAt(balancer.nextTurn()));
      probe = Roster.mix(probe + 1);
      if (!member.pool().isClosed() && !visited.contains(member) && takes(member, probe)) {
        return member;
      }
    }
    long turn = balancer.nextTurn();
    Member<K, H> least = roster.leastLoaded(turn, visited);
    if (least == null || takes(least, probe)) {
      return least;
    }
    return requireNonNullElse(
        roster.leastLoaded(turn, Stream.concat(visited.stream(), Stream.of(least)).toList()),
        least);
  }

  /** In a slow start, a key that has come back stays. */
  private boolean takes(Member<K, H> member, long probe) {
    double share = member.health().share(balancer.policy());
    return share >= 1
        || (hashed ? (probe >>> 11) * 0x1p-53 : ThreadLocalRandom.current().nextDouble()) < share;
  }

  @Override
  @SuppressWarnings("unchecked") // a route that judges answers is given only such requests
  public Verdict verdictOn(@Nullable Object answer) {
    Member<K, H> member = current;
    if (request != null
        && !judgesAnswers
        && member != null
        && !member.health().isAside(balancer.policy())) {
      return Verdict.NONE; // a one-way send, which even a hung server's kernel takes
    }

    answerFailed = judgesAnswers && balancer.fails((A) requireNonNull(answer));
    return answerFailed ? Verdict.FAILS : Verdict.WORKS;
  }

  @Override
  public void leave(Verdict verdict) {
    Member<K, H> left;
    synchronized (this) {
      left = current;
      current = null;
    }
    if (left != null && left.health().judge(this, verdict, balancer.policy())) {
      balancer.onHealthChange(left);
    }
  }

  // Retries

  /**
   * Sends the request to {@code first}, which {@link #next} has given, and on to others as the
   * group allows.
   */
  public CompletableFuture<A> send(Pool<H> first, long timeoutNanos, Attempts<H, A> attempts) {
    int retries = balancer.retries();
    if (retries == 0) {
      return attempts.make(first, timeoutNanos);
    }
    balancer.budget.onRequest();
    CallFuture<A> result = new CallFuture<>(first.communicator.contexts.nearest().loop);
    attempt(first, System.nanoTime() + timeoutNanos, retries, attempts, result);
    return result;
  }

  private void attempt(
      Pool<H> pool,
      long deadlineNanos,
      int retriesLeft,
      Attempts<H, A> attempts,
      CallFuture<A> result) {
    answerFailed = false;
    CompletableFuture<A> asked =
        attempts.make(pool, Math.max(1, deadlineNanos - System.nanoTime()));
    result.follow(asked);
    var _ =
        asked.whenComplete(
            (answer, failure) -> {
              boolean retries =
                  (failure != null || answerFailed)
                      && retriesLeft > 0
                      && !result.isDone()
                      && deadlineNanos - System.nanoTime() > 0
                      && mayRetry(attempts);
              Pool<H> other = retries ? next() : null;
              if (failure == null && (other != null || !result.complete(answer))) {
                attempts.discard(answer);
              }
              if (other != null) {
                attempt(other, deadlineNanos, retriesLeft - 1, attempts, result);
              } else if (failure != null) {
                result.completeExceptionally(failure);
              }
            });
  }

  private boolean mayRetry(Attempts<H, A> attempts) {
    try {
      return attempts.mayRepeat() && balancer.budget.tryRetry();
    } catch (RuntimeException thrown) {
      balancer.report("idempotentIf threw an exception", thrown);
      return false;
    }
  }
}

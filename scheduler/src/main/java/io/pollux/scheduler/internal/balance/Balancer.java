package io.pollux.scheduler.internal.balance;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.pollux.core.internal.control.Checks;
import io.pollux.core.internal.control.Durations;
import io.pollux.scheduler.Phase;
import io.pollux.scheduler.RequestException;
import io.pollux.scheduler.internal.Communicator;
import io.pollux.scheduler.internal.pool.Pool;
import io.pollux.scheduler.internal.pool.PoolChooser;
import io.pollux.scheduler.internal.pool.PoolRequest;
import io.pollux.scheduler.internal.pool.PooledHandler;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A group's members and settings. Every method is for any thread. Requests read an immutable view,
 * so only a change of members or of their health takes its lock.
 *
 * @param <K> what users know a member by
 * @param <Q> the requests
 * @param <A> their answers
 */
public final class Balancer<K, H extends PooledHandler, Q, A> {
  private static final int WEIGHT_MAX = 1000;

  final RetryBudget budget = new RetryBudget();
  private final Communicator communicator;
  private final Map<K, Member<K, H>> members = new LinkedHashMap<>();
  private final AtomicLong turn = new AtomicLong();
  private final CompletableFuture<Void> closed = new CompletableFuture<>();

  /** Null from a change until a request needs it. */
  private volatile @Nullable View<K, H> view;

  private volatile Strategy<K, Q> strategy = Strategy.leastLoad();
  private volatile Health.Policy policy = new Health.Policy(3, SECONDS.toNanos(5), 0);
  private volatile Predicate<? super A> failing = _ -> false;
  private volatile int retries;
  private @Nullable HealthReports<K> reports;
  private @Nullable Periodic checks;

  /**
   * The members as they stand.
   *
   * @param ranks those that are well, the backups that are, and then those of each that are set
   *     aside, leaving out a rank that is empty
   * @param mains all but the backups
   * @param onTrial those that are set aside, and would serve if they were not
   */
  record View<K, H extends PooledHandler>(
      List<Roster<K, H>> ranks, Roster<K, H> mains, List<Member<K, H>> onTrial) {}

  public Balancer(Communicator communicator) {
    this.communicator = communicator;
  }

  /** Without a request, as for a whole connection, no key or function of the user's has a say. */
  public MemberRoute<K, H, Q, A> newRoute(@Nullable Q request, boolean judgesAnswers) {
    return new MemberRoute<>(this, strategy, request, judgesAnswers);
  }

  /** Returns what a request fails with if its route has no pool at all. */
  public RequestException whyNoMember() {
    return new RequestException(
        "a group", Phase.QUEUE, false, isClosed() ? "it is closed" : "it has no members", null);
  }

  View<K, H> view() {
    View<K, H> current = view;
    return current == null ? makeView() : current;
  }

  private synchronized View<K, H> makeView() {
    View<K, H> made = view;
    if (made != null) {
      return made;
    }
    Health.Policy rules = policy;
    SortedMap<Integer, List<Member<K, H>>> ranks =
        members.values().stream()
            .collect(
                Collectors.groupingBy(
                    it -> (it.health().isAside(rules) ? 2 : 0) + (it.backup() ? 1 : 0),
                    TreeMap::new,
                    Collectors.toList()));
    List<Member<K, H>> onTrial = new ArrayList<>(ranks.getOrDefault(2, List.of()));
    onTrial.addAll(ranks.containsKey(0) ? List.of() : ranks.getOrDefault(3, List.of()));
    made =
        new View<>(
            ranks.values().stream().map(Roster::new).toList(),
            new Roster<>(members.values().stream().filter(it -> !it.backup()).toList()),
            onTrial);
    view = made;
    return made;
  }

  private synchronized void onChange() {
    view = null;
  }

  synchronized void onHealthChange(Member<K, H> member) {
    onChange();
    // Closing cuts requests off, which says nothing of their members.
    boolean serves = !isClosed() && !member.pool().isClosed();
    if (reports != null && serves && member.equals(members.get(member.key()))) {
      reports.note(member.key(), member.health().isAside(policy));
    }
  }

  long nextTurn() {
    return turn.getAndIncrement();
  }

  Health.Policy policy() {
    return policy;
  }

  int retries() {
    return retries;
  }

  boolean fails(A answer) {
    try {
      return failing.test(answer);
    } catch (RuntimeException thrown) {
      report("failsIf threw an exception", thrown);
      return false;
    }
  }

  void report(String what, Throwable cause) {
    communicator.contexts.nearest().loop.report(what, cause);
  }

  // Settings

  public void chooseBy(Strategy<K, Q> next) {
    strategy = next;
  }

  public synchronized void setAsideAfter(int failures, Duration coolDown) {
    policy =
        new Health.Policy(
            Checks.atLeast(1, failures, "failures"),
            Durations.positiveNanos(coolDown, "coolDown"),
            policy.slowStartNanos());
    members.values().forEach(this::onHealthChange);
  }

  public synchronized void slowStart(Duration time) {
    policy =
        new Health.Policy(
            policy.failureThreshold(),
            policy.coolDownNanos(),
            Durations.positiveNanos(time, "slowStart"));
  }

  public void failsIf(Predicate<? super A> test) {
    failing = test;
  }

  public synchronized void reportHealthTo(BiConsumer<? super K, Boolean> listener) {
    reports = new HealthReports<>(communicator, listener);
    members.values().forEach(this::onHealthChange);
  }

  public void retry(int times) {
    retries = Checks.atLeast(0, times, "retry");
  }

  /** Makes the request of a check. */
  public interface Check<H extends PooledHandler, A> {
    PoolRequest<H, A> of(Pool<H> pool, long timeoutNanos);
  }

  /** An answer fails a check by {@code alsoFails}, or as it would fail a request. */
  public synchronized void checkEvery(Duration period, Predicate<A> alsoFails, Check<H, A> check) {
    long nanos = Durations.positiveNanos(period, "period");
    if (checks != null) {
      checks.stop();
    }
    checks =
        new Periodic(
            communicator,
            period,
            closed,
            () ->
                all().forEach(member -> check(member, check.of(member.pool(), nanos), alsoFails)));
  }

  /**
   * It ends within the period, so checks cannot pile up. One that finds the pool full says nothing.
   */
  private void check(Member<K, H> member, PoolRequest<H, A> request, Predicate<A> alsoFails) {
    var _ =
        request.start(
            new PoolChooser<>() {
              @Override
              public @Nullable Pool<H> next() {
                return null;
              }

              @Override
              @SuppressWarnings("unchecked") // it is that request's
              public Verdict verdictOn(@Nullable Object answer) {
                return alsoFails.test((A) requireNonNull(answer)) || fails((A) answer)
                    ? Verdict.FAILS
                    : Verdict.WORKS;
              }

              @Override
              public void leave(Verdict verdict) {
                if (verdict != Verdict.NONE
                    && member.health().judgeCheck(verdict == Verdict.WORKS, policy)) {
                  onHealthChange(member);
                }
              }
            });
  }

  // Members

  /** Returns false, and asks for no pool, if it is a member already. */
  public synchronized boolean add(K key, int weight, boolean backup, Supplier<Pool<H>> pool) {
    if (weight < 1 || weight > WEIGHT_MAX) {
      throw new IllegalArgumentException("a weight is from 1 to " + WEIGHT_MAX + ", not " + weight);
    }
    if (members.containsKey(key)) {
      return false;
    }
    if (members.size() > Character.MAX_VALUE) {
      throw new IllegalStateException("a group cannot have over " + members.size() + " members");
    }
    members.put(key, new Member<>(key, pool.get(), weight, backup, new Health()));
    onChange();
    return true;
  }

  /** Returns the member's pool, or null if it is not one. */
  public synchronized @Nullable Pool<H> remove(K key) {
    Member<K, H> member = members.remove(key);
    if (reports != null) {
      reports.forget(key);
    }
    onChange();
    return member == null ? null : member.pool();
  }

  private synchronized List<Member<K, H>> all() {
    return List.copyOf(members.values());
  }

  public List<K> keys() {
    return all().stream().map(Member::key).toList();
  }

  public List<K> keysSetAside() {
    return all().stream()
        .filter(it -> it.health().isAside(policy) || it.pool().isClosed())
        .map(Member::key)
        .toList();
  }

  public List<Pool<H>> pools() {
    return all().stream().map(Member::pool).toList();
  }

  /**
   * Keeps a member for each address of a name. Until the first answer there is one for the name
   * itself.
   *
   * @param join adds the member for an address, which is unresolved for that first one, and returns
   *     what removes it
   */
  public void follow(
      InetSocketAddress name, Duration period, Function<InetSocketAddress, Runnable> join) {
    Durations.positiveNanos(period, "period");
    NameFollower follower = new NameFollower(communicator, name, join);
    var _ = new Periodic(communicator, period, closed, follower::lookUp);
    var _ = closed.thenRun(follower::close);
  }

  /** Completes the future when the group closes, and forgets it if it completes before. */
  public void endWithGroup(CompletableFuture<Void> part) {
    var _ = closed.acceptEither(part, part::complete);
  }

  public boolean isClosed() {
    return closed.isDone();
  }

  public void close() {
    closed.complete(null);
  }
}

package io.pollux.scheduler;

import static java.util.Objects.requireNonNullElse;

import io.pollux.core.Timer;
import io.pollux.scheduler.internal.Durations;
import io.pollux.scheduler.internal.Lane;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import jdk.jfr.FlightRecorder;
import org.jspecify.annotations.Nullable;

/**
 * A wish for a place on a connection: a request or a lease. It ends once, by its result, a failure,
 * its deadline, or its future being completed from outside. Running it uses its place, on the
 * link's loop.
 *
 * @param <R> its result
 */
abstract class Claim<In, Out, R> implements Runnable {
  final Lane home;
  final CompletableFuture<R> future;

  /** Set under the pool's lock, once it has a place. */
  volatile @Nullable Link<In, Out> link;

  private final Communicator communicator;
  private final long timeoutNanos;
  private final AtomicBoolean ended = new AtomicBoolean();
  private volatile Pool<In, Out> pool;
  private volatile @Nullable Timer deadline;
  private Balancer<In, Out>.@Nullable Route route;
  private boolean resent;
  private boolean replaced;
  private @Nullable PoolWaitEvent wait;

  Claim(Pool<In, Out> pool, long timeoutNanos) {
    this.pool = pool;
    this.timeoutNanos = timeoutNanos;
    communicator = pool.communicator;
    home = communicator.lanes.nearest();
    future = home.loop.newFuture();
  }

  /** Whether it needs a connection to itself. */
  abstract boolean isExclusive();

  /** With a route, it goes on to other members of a group when one fails it. */
  final CompletableFuture<R> start(Balancer<In, Out>.@Nullable Route through) {
    route = through;
    var _ = future.whenComplete((_, failure) -> abandon(failure));
    try {
      Pool<In, Out> chosen = pool;
      String refusal;
      synchronized (chosen) { // or an early deadline would find it in no phase
        deadline = home.loop.schedule(Duration.ofNanos(timeoutNanos), this::expire);
        refusal = chosen.offer(this, false);
      }
      onOffered(refusal);
    } catch (RejectedExecutionException stopped) {
      fail(Phase.QUEUE, "its loop has stopped", stopped);
    }
    return future;
  }

  private void submit(Pool<In, Out> next, boolean first) {
    link = null;
    pool = next;
    onOffered(next.offer(this, first));
  }

  private void onOffered(@Nullable String refusal) {
    if (refusal != null) {
      count(Phase.QUEUE);
      if (!moveOn(false)) {
        endWith(Phase.QUEUE, refusal, null);
      }
    }
  }

  /** Under its pool's lock, as is {@link #onUnqueued}. */
  final void onQueued() {
    if (FlightRecorder.isInitialized()) {
      wait = new PoolWaitEvent(pool.name);
      wait.begin();
    }
  }

  final void onUnqueued() {
    if (wait != null) {
      wait.commit();
      wait = null;
    }
  }

  final boolean hasEnded() {
    return ended.get();
  }

  // Each of these is called once it has left its pool, and not under the pool's lock.

  /** Returns false if it had ended already. */
  final boolean succeed(R result) {
    return succeed(result, () -> {});
  }

  /** With {@code ifUnwanted}, for a result that must be given back should nobody take it. */
  final boolean succeed(R result, Runnable ifUnwanted) {
    if (!end(Balancer.Verdict.WORKS)) {
      return false;
    }
    pool.tally.countReply();
    communicator.deliver(
        () -> {
          if (!future.complete(result)) {
            ifUnwanted.run();
          }
        });
    return true;
  }

  final void fail(Phase phase, String why, @Nullable Throwable cause) {
    count(phase);
    endWith(phase, why, cause);
  }

  private void count(Phase failedIn) {
    if (!hasEnded()) {
      pool.tally.countFailure(Tally.reason(failedIn, false));
    }
  }

  private void endWith(Phase phase, String why, @Nullable Throwable cause) {
    if (end(Balancer.Verdict.NONE)) {
      communicator.complete(
          future, null, new RequestException(pool.name, phase, false, why, cause));
    }
  }

  /** No connection could be made for it. */
  final void onUnreachable(Phase phase, Throwable cause) {
    count(phase);
    if (!moveOn(true)) {
      endWith(phase, describe(cause), cause);
    }
  }

  /**
   * Its connection was lost.
   *
   * @param repeatable whether it is unsent, or safe to send again
   * @param stale whether the connection had worked before, so that a new one may well work now
   */
  final void onLost(Phase phase, Throwable cause, boolean repeatable, boolean stale) {
    boolean unsent = phase == Phase.QUEUE;
    count(unsent ? Phase.SEND : phase);
    if (repeatable && (unsent || !resent) && !hasEnded()) {
      resent |= !unsent;
      if (moveOn(!unsent && !stale)) {
        return;
      }
      if (stale || (unsent && !replaced && !pool.isClosed())) {
        replaced |= !stale; // once, or a server that resets every new connection would cause a spin
        submit(pool, true);
        return;
      }
    } else if (route != null) {
      route.leave(Balancer.Verdict.FAILS);
    }
    endWith(unsent ? Phase.SEND : phase, describe(cause), cause);
  }

  /** Returns whether another member of its group has it now. */
  private boolean moveOn(boolean memberFailed) {
    if (route == null || hasEnded()) {
      return false;
    }
    route.leave(memberFailed ? Balancer.Verdict.FAILS : Balancer.Verdict.NONE);
    Pool<In, Out> next = route.next();
    if (next != null) {
      submit(next, false);
    }
    if (next != null && hasEnded()) {
      route.leave(Balancer.Verdict.NONE); // it ended between two members
    }
    return next != null;
  }

  private boolean end(Balancer.Verdict verdict) {
    cancelDeadline();
    return endOnly(verdict);
  }

  private boolean endOnly(Balancer.Verdict verdict) {
    if (!ended.compareAndSet(false, true)) {
      return false;
    }
    if (route != null) {
      route.leave(verdict);
    }
    return true;
  }

  /** On its link's loop. */
  final void restartDeadline() {
    Timer timer = deadline;
    if (timer != null && !hasEnded()) {
      timer.reset(Duration.ofNanos(timeoutNanos));
    }
  }

  final void cancelDeadline() {
    Timer timer = deadline;
    if (timer != null) {
      timer.cancel();
    }
  }

  // Giving up

  /**
   * The deadline stays set while a dropped reply is awaited, or a dead peer would keep the place.
   */
  private void abandon(@Nullable Throwable why) {
    boolean late = why instanceof TimeoutException && link != null; // as from orTimeout
    if (!hasEnded() && endOnly(late ? Balancer.Verdict.FAILS : Balancer.Verdict.NONE)) {
      pool.tally.countFailure(Tally.CANCELLED);
      pool.withdraw(this, false, () -> {});
    }
  }

  final void expire() {
    Pool<In, Out> at = pool;
    Phase phase = at.phaseOf(this);
    if (!endOnly(phase == Phase.QUEUE ? Balancer.Verdict.NONE : Balancer.Verdict.FAILS)) {
      pool.withdraw(this, true, () -> {});
      return;
    }
    at.tally.countFailure(Tally.reason(phase, true));
    String why =
        "its deadline of "
            + Durations.describe(timeoutNanos)
            + " passed"
            + (phase == Phase.QUEUE ? ", with " + at.describeFullness() : "");
    var timeout = new RequestException(at.name, phase, true, why, null);
    pool.withdraw(this, true, () -> communicator.complete(future, null, timeout));
  }

  private static String describe(Throwable cause) {
    return requireNonNullElse(cause.getMessage(), cause.toString());
  }
}

package io.pollux.scheduler.internal.pool;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pollux.core.Timer;
import io.pollux.core.internal.control.Durations;
import io.pollux.core.internal.jfr.FlightRecording;
import io.pollux.scheduler.Phase;
import io.pollux.scheduler.RequestException;
import io.pollux.scheduler.internal.CallFuture;
import io.pollux.scheduler.internal.Communicator;
import io.pollux.scheduler.internal.LoopContext;
import io.pollux.scheduler.internal.RequestCounters;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A request that needs a place on a pooled connection. It ends once, by its result, a failure, its
 * deadline, or its future being completed from outside. Running it uses its place, on the
 * connection's loop.
 *
 * @param <H> the handlers of its pool's connections
 * @param <R> its result
 */
public abstract class PoolRequest<H extends PooledHandler, R extends @Nullable Object>
    implements Runnable {
  final LoopContext home;

  /** Set once it has a place. */
  volatile @Nullable PooledConnection<H> connection;

  /** Whether it goes on a connection that another request has the places of. */
  boolean pinned;

  /** How often a server has turned it down, and served no other instead. */
  int refusals;

  private final CallFuture<R> future;

  private final Communicator communicator;
  private final long timeoutNanos;
  private final AtomicBoolean ended = new AtomicBoolean();
  private volatile Pool<H> pool;
  private volatile @Nullable Timer deadline;
  private @Nullable PoolChooser<H> chooser;
  private boolean resent;
  private boolean replaced;
  private @Nullable PoolWaitEvent wait;

  protected PoolRequest(Pool<H> pool, long timeoutNanos) {
    this.pool = pool;
    this.timeoutNanos = timeoutNanos;
    communicator = pool.communicator;
    home = communicator.contexts.nearest();
    future = new CallFuture<>(home.loop);
  }

  /** On the connection's loop: it has its place there. */
  protected abstract void send(PooledConnection<H> on);

  /** Any thread. Returns whether the kernel has all of it. */
  protected abstract boolean isWritten(PooledConnection<H> on);

  /**
   * On the connection's loop, which it may have left already: nobody wants its result any more.
   *
   * @param late whether its deadline has passed; if not, that is still set
   */
  protected abstract void abandon(PooledConnection<H> on, boolean late);

  /** Returns whether it needs a connection to itself. */
  protected boolean isExclusive() {
    return false;
  }

  /** Any thread. Returns whether it is waiting for its caller, and not for the server. */
  protected boolean awaitsCaller() {
    return false;
  }

  /**
   * On its connection's loop: the server has not begun it. Returns whether what it has written can
   * be written again, though in general it could not.
   */
  public boolean rewind() {
    return false;
  }

  /** Returns another pool of the same server, if {@code cause} says that this one will not do. */
  protected @Nullable Pool<H> insteadOf(Pool<H> tried, Throwable cause) {
    return null;
  }

  final int places(int depth) {
    return isExclusive() ? depth : 1;
  }

  /** With a chooser, it goes on to other members of a group when one fails it. */
  public final CompletableFuture<R> start(@Nullable PoolChooser<H> through) {
    chooser = through;
    future.whenDone(this::giveUp);
    try {
      String refusal;
      synchronized (this) { // or an early deadline would find it in no phase
        deadline = home.loop.schedule(Duration.ofNanos(timeoutNanos), this::expire);
        refusal = pool.offer(this, false);
      }
      onOffered(refusal);
    } catch (RejectedExecutionException stopped) {
      fail(Phase.QUEUE, "its loop has stopped", stopped);
    }
    return future;
  }

  /**
   * Sends it on a connection that its caller has to itself, and on no other. It takes no place
   * there.
   */
  public final CompletableFuture<R> startOn(PooledConnection<H> own) {
    pinned = true;
    connection = own;
    future.whenDone(this::giveUp);
    try {
      deadline = home.loop.schedule(Duration.ofNanos(timeoutNanos), this::expire);
      assignTo(own);
    } catch (RejectedExecutionException stopped) {
      fail(Phase.SEND, "its loop has stopped", stopped);
    }
    return future;
  }

  private void submit(Pool<H> next, boolean wasPlaced) {
    connection = null;
    pool = next;
    onOffered(next.offer(this, wasPlaced));
  }

  final void assignTo(PooledConnection<H> chosen) {
    connection = chosen;
    if (!chosen.context.post(this)) {
      Thread.startVirtualThread(
          () -> {
            chosen.release(this);
            fail(Phase.SEND, "its loop has stopped", null);
          });
    }
  }

  @Override
  public final void run() {
    send(requireNonNull(connection));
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
    if (FlightRecording.hasBegun()) {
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

  public final boolean hasEnded() {
    return ended.get();
  }

  // Each of these is called once it has left its pool, and not under the pool's lock.

  /** Returns false if it had ended already. */
  public final boolean succeed(R result) {
    return succeed(result, () -> {});
  }

  /** With {@code ifUnwanted}, for a result that must be given back should nobody take it. */
  public final boolean succeed(R result, Runnable ifUnwanted) {
    if (hasEnded()
        || !end(chooser == null ? PoolChooser.Verdict.WORKS : chooser.verdictOn(result))) {
      cancelDeadline();
      return false;
    }
    pool.counters.countReply();
    communicator.deliver(
        () -> {
          if (!future.complete(result)) {
            ifUnwanted.run();
          }
        });
    return true;
  }

  public final void fail(Phase phase, String why, @Nullable Throwable cause) {
    count(phase);
    endWith(phase, why, cause);
  }

  /** It has failed in a way that says nothing of its server's health. */
  public final void failBlamelessly(Throwable cause) {
    fail(Phase.REPLY, describe(cause), cause);
  }

  private void count(Phase failedIn) {
    if (!hasEnded()) {
      pool.counters.countFailure(RequestCounters.reason(failedIn, false));
    }
  }

  private void endWith(Phase phase, String why, @Nullable Throwable cause) {
    if (end(PoolChooser.Verdict.NONE)) {
      communicator.complete(
          future, null, new RequestException(pool.name, phase, false, why, cause));
    }
  }

  /** No connection could be made for it. */
  final void onUnreachable(Phase phase, Throwable cause) {
    if (divert(cause)) {
      return;
    }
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
  public final void onLost(Phase phase, Throwable cause, boolean repeatable, boolean stale) {
    if (repeatable && divert(cause)) {
      return;
    }
    boolean unsent = phase == Phase.QUEUE;
    count(unsent ? Phase.SEND : phase);
    if (repeatable && !pinned && (unsent || !resent) && !hasEnded()) {
      resent |= !unsent;
      if (moveOn(!unsent && !stale)) {
        return;
      }
      if (stale || (unsent && !replaced && !pool.isClosed())) {
        replaced |= !stale; // once, or a server that resets every new connection would cause a spin
        submit(pool, true);
        return;
      }
    } else if (chooser != null) {
      chooser.leave(PoolChooser.Verdict.FAILS);
    }
    endWith(unsent ? Phase.SEND : phase, describe(cause), cause);
  }

  /** The server has not begun it, and unless {@code atFault} is only closing that connection. */
  final void onRefused(Throwable cause, boolean resendable, boolean atFault) {
    count(Phase.SEND);
    if (resendable && !hasEnded()) {
      if (!moveOn(atFault)) {
        submit(pool, true);
      }
      return;
    }
    if (chooser != null && atFault) {
      chooser.leave(PoolChooser.Verdict.FAILS);
    }
    endWith(Phase.SEND, describe(cause), cause);
  }

  /**
   * It is safe to send again. Returns whether the pool that {@link #insteadOf} gives has it now.
   */
  public final boolean divert(Throwable cause) {
    Pool<H> other = hasEnded() ? null : insteadOf(pool, cause);
    if (other != null) {
      submit(other, false);
    }
    return other != null;
  }

  /** Returns whether another member of its group has it now. */
  private boolean moveOn(boolean memberFailed) {
    if (chooser == null || hasEnded()) {
      return false;
    }
    chooser.leave(memberFailed ? PoolChooser.Verdict.FAILS : PoolChooser.Verdict.NONE);
    Pool<H> next = chooser.next();
    if (next != null) {
      submit(next, false);
    }
    if (next != null && hasEnded()) {
      chooser.leave(PoolChooser.Verdict.NONE); // it ended between two members
    }
    return next != null;
  }

  private boolean end(PoolChooser.Verdict verdict) {
    cancelDeadline();
    return endOnly(verdict);
  }

  private boolean endOnly(PoolChooser.Verdict verdict) {
    if (!ended.compareAndSet(false, true)) {
      return false;
    }
    if (chooser != null) {
      chooser.leave(verdict);
    }
    return true;
  }

  /** On its connection's loop. */
  public final void restartDeadline() {
    Timer timer = deadline;
    if (timer != null && !hasEnded()) {
      timer.reset(Duration.ofNanos(timeoutNanos));
    }
  }

  public final void cancelDeadline() {
    Timer timer = deadline;
    if (timer != null) {
      timer.cancel();
    }
  }

  // Giving up

  /**
   * The deadline stays set while a dropped reply is awaited, or a dead peer would keep the place.
   */
  private void giveUp(@Nullable Throwable why) {
    boolean late =
        why instanceof TimeoutException
            && connection != null
            && !awaitsCaller(); // as from orTimeout
    if (!hasEnded() && endOnly(late ? PoolChooser.Verdict.FAILS : PoolChooser.Verdict.NONE)) {
      pool.counters.countFailure(RequestCounters.CANCELLED);
      pool.withdraw(this, false, () -> {});
    }
  }

  private void expire() {
    Pool<H> at = currentPool();
    Phase phase = at.phaseOf(this);
    boolean starved = awaitsCaller();
    if (!endOnly(
        phase == Phase.QUEUE || starved ? PoolChooser.Verdict.NONE : PoolChooser.Verdict.FAILS)) {
      pool.withdraw(this, true, () -> {});
      return;
    }
    at.counters.countFailure(RequestCounters.reason(phase, true));
    String why =
        "its deadline of "
            + Durations.describe(timeoutNanos)
            + " passed"
            + (phase == Phase.QUEUE ? ", with " + at.describeFullness() : "");
    Throwable cause =
        starved ? new SocketTimeoutException("the request was waiting for its own body") : null;
    Throwable timeout = new RequestException(at.name, phase, true, why, cause);
    pool.withdraw(this, true, () -> communicator.complete(future, null, timeout));
  }

  /** Waits for {@link #start} to have offered it. */
  private synchronized Pool<H> currentPool() {
    return pool;
  }

  static String describe(Throwable cause) {
    return requireNonNullElse(cause.getMessage(), cause.toString());
  }
}

package io.pollux.scheduler.internal.pool;

import static java.util.Objects.requireNonNull;

import io.pollux.core.ClientTls;
import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.Timer;
import io.pollux.core.internal.control.Alpn;
import io.pollux.core.internal.control.CoreAccess;
import io.pollux.scheduler.Phase;
import io.pollux.scheduler.RequestException;
import io.pollux.scheduler.internal.Connector;
import io.pollux.scheduler.internal.LoopContext;
import java.io.EOFException;
import java.net.SocketException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One connection of a pool, from its look-up to its end, and what becomes of its requests when it
 * is lost. It lives on one loop.
 */
public final class PooledConnection<H extends PooledHandler> {
  /** How far it has come, as its loop sees it. It only moves down this list. */
  private enum State {
    /** It is connecting, or in its handshake or login. */
    OPENING,
    /** Like {@link #OPENING}, but its loop is shutting down, so it retires once it is ready. */
    OPENING_TO_DRAIN,
    /** It is ready, and has had no reply. If it is lost now, the server is at fault. */
    UNTRIED,
    /** It has had a reply or lain idle. If it is lost now, a new connection may well work. */
    WORKED,
    /** It had worked and has lost a request, so the pool's idle connections have been retired. */
    FOUND_DEAD,
    /** Its pool has ended it by force, and none of its requests is sent again. */
    ABORTED
  }

  /** A limit, or a server that refuses everything would cause a spin. */
  private static final int REFUSALS_MAX = 3;

  public final Pool<H> pool;
  public final LoopContext context;

  final LoopPool<H> home;

  /** Gives null once it is ready, or else why it never will be. */
  final CompletableFuture<@Nullable RequestException> opened = new CompletableFuture<>();

  // Guarded by its home.
  int depth;
  int places;
  long usedNanos;
  LoopPool.Availability availability = LoopPool.Availability.OPENING;

  /** Whether it gives its slot up as it retires. */
  volatile boolean multiplexes;

  private final Connector connector;

  /** Whether the server has refused the TLS hello of the one before. */
  private final boolean isSecondTry;

  private volatile @Nullable Connection connection;
  private volatile @Nullable H handler;
  private @Nullable Timer timer;
  private @Nullable Throwable cause;
  private State state = State.OPENING;
  private long bornNanos;

  /** How long after a reply it may be used, by the server's own account. */
  private long keptNanos = Long.MAX_VALUE;

  private long repliedNanos;
  private boolean isBetweenReplies;

  /** Whether the server has said that it answers no further request, which it may in any state. */
  private boolean heardLast;

  PooledConnection(Pool<H> pool, LoopPool<H> home, LoopContext context, boolean isSecondTry) {
    this.isSecondTry = isSecondTry;
    this.pool = pool;
    this.home = home;
    this.context = context;
    connector = new Connector(context, pool.settings.connections(), this::onConnected);
  }

  /** Any thread, once it is connected. */
  public Connection connection() {
    return requireNonNull(connection);
  }

  /** Any thread, once it is connected. */
  public H handler() {
    return requireNonNull(handler);
  }

  // Opening

  void connect() {
    var _ =
        connector.result.whenComplete(
            (made, failure) -> {
              if (failure == null) {
                secure();
              } else if (handler == null) {
                failToOpen(failure);
              }
            });
    connector.start(pool.address, pool.communicator.names);
  }

  private ConnectionHandler onConnected(Connection made) {
    connection = made;
    handler = pool.handlers.apply(this);
    watch(made);
    return handler();
  }

  /** During the login: it goes on over another connection, whose end is to end the present one. */
  public void moveTo(Connection inner) {
    connection = inner;
    watch(inner);
  }

  private void watch(Connection current) {
    var _ =
        current
            .closed()
            .whenComplete(
                (_, why) -> {
                  if (current.equals(connection)) {
                    onClosed(why);
                  }
                });
  }

  private void secure() {
    ClientTls tls = pool.settings.tls();
    Runnable logIn = () -> handler().logIn(this::becomeReady);
    if (tls == null) {
      logIn.run();
    } else {
      startTls(tls, handler().alpn(), logIn);
    }
  }

  /** Runs {@code then} if the handshake works. A failure closes the connection. */
  public void startTls(ClientTls tls, @Nullable Alpn alpn, Runnable then) {
    try {
      var _ = CoreAccess.get().startTls(connection(), tls, alpn, !isSecondTry).thenRun(then);
    } catch (RuntimeException wrongSettings) {
      fail(wrongSettings);
    }
  }

  /** During the login: the server has turned out to speak a protocol with streams. */
  public void switchTo(H next) {
    multiplexes = true;
    handler = next;
    connection().setHandler(next);
  }

  /** The server has said how many requests it takes at once, which it may change. */
  public void setDepth(int requests) {
    pool.setDepth(this, requests);
  }

  private void becomeReady() {
    if (cause != null || !connection().isOpen()) {
      return;
    }
    bornNanos = System.nanoTime();
    long checkNanos = Math.min(pool.settings.idleNanos(), pool.settings.lifetimeNanos());
    timer = context.loop.schedule(Duration.ofNanos(checkNanos), this::checkAge);
    boolean draining = state == State.OPENING_TO_DRAIN;
    advanceTo(State.UNTRIED);
    if (!pool.onReady(this)) {
      advanceTo(State.WORKED); // one that has lain idle can go stale like one that worked
    }
    handler().onReady();
    if (draining) {
      retire();
    }
    opened.complete(null);
  }

  private void advanceTo(State next) {
    if (state.compareTo(next) < 0) {
      state = next;
    }
  }

  void failToOpen(Throwable why) {
    Phase phase = openingPhase();
    pool.onFailedToOpen(this, phase, why);
    pool.onGone(this);
    opened.complete(new RequestException(pool.name, phase, false, PoolRequest.describe(why), why));
  }

  /** Any thread. */
  Phase openingPhase() {
    return handler != null ? Phase.HANDSHAKE : connector.phase();
  }

  private void checkAge() {
    long left =
        Math.min(
            pool.settings.lifetimeNanos() - (System.nanoTime() - bornNanos),
            Math.min(pool.settings.idleNanos() - home.idleNanos(this), keptNanosLeft()));
    if (left <= 0) {
      retire();
    } else {
      requireNonNull(timer).reset(Duration.ofNanos(left));
    }
  }

  private long keptNanosLeft() {
    return isBetweenReplies ? keptNanos - (System.nanoTime() - repliedNanos) : keptNanos;
  }

  // Requests

  /** Returns whether its login is over. */
  public boolean isReady() {
    return state.compareTo(State.UNTRIED) >= 0;
  }

  /** Returns whether another request may be written. */
  public boolean isUsable() {
    return cause == null && !heardLast && connection().isOpen() && keptNanosLeft() > 0;
  }

  /** A reply has begun, and no request may be written later than {@code nanos} from now. */
  public void keepFor(long nanos) {
    boolean sooner = nanos < keptNanos;
    keptNanos = nanos;
    repliedNanos = System.nanoTime();
    isBetweenReplies = true;
    if (sooner) {
      checkAge();
    }
  }

  /** A request is written, which stops the clock of {@link #keepFor}. */
  public void noteRequest() {
    isBetweenReplies = false;
  }

  /** One of its replies may go on for days. Returns what to run when that has ended. */
  public Runnable noteLasting() {
    pool.onLastingBegun(this);
    return () -> pool.onLastingEnded(this);
  }

  /** A reply has come. */
  public void noteWorked() {
    advanceTo(State.WORKED);
  }

  /** Restarts its idle timeout, as a push or a heartbeat does. */
  public void noteUse() {
    home.noteUse(this);
  }

  /** The server has said that it answers no further request. */
  public void noteLast() {
    heardLast = true;
    retire();
  }

  /** Like {@link #noteLast()}, and whatever it then turns away or loses hears this reason. */
  public void noteLast(Throwable why) {
    cause = cause == null ? why : cause;
    noteLast();
  }

  /** Frees the request's place. */
  public void release(PoolRequest<H, ?> request) {
    if (!request.pinned) {
      pool.release(this, request);
    }
  }

  /** Frees the place of a request that was never written, and finds it another. */
  public void turnAway(PoolRequest<H, ?> request) {
    if (!isUsable()) {
      retire();
    }
    release(request);
    request.onLost(Phase.QUEUE, cause(), state != State.ABORTED, isStale());
  }

  /** Frees the place of a request that was written, and sends it again if it is safe to repeat. */
  public void lose(PoolRequest<H, ?> request, boolean repeatable) {
    if (state == State.WORKED && !request.hasEnded()) {
      advanceTo(State.FOUND_DEAD);
      pool.retireIdle();
    }
    release(request);
    request.onLost(Phase.REPLY, cause(), repeatable && state != State.ABORTED, isStale());
  }

  /**
   * Frees the place of a request that the server says it has not begun, and sends it again if that
   * can be done.
   *
   * @param servesOthers whether the server is closing after others, so that the line moves
   */
  public void refuse(
      PoolRequest<H, ?> request, Throwable why, boolean resendable, boolean servesOthers) {
    if (!servesOthers && (++request.refusals > 1 || !resendable)) {
      retire();
    }
    release(request);
    request.onRefused(
        why,
        resendable && state != State.ABORTED && request.refusals <= REFUSALS_MAX,
        !servesOthers);
  }

  /** Returns whether it had worked, so that a new connection may well work now. */
  private boolean isStale() {
    return state == State.WORKED || state == State.FOUND_DEAD;
  }

  /** Returns why it is of no more use. */
  public Throwable cause() {
    return cause != null ? cause : new EOFException("the connection was closed");
  }

  // Ending

  /** Takes no more requests, and closes after those that it has. */
  public void retire() {
    pool.retire(this);
  }

  /** Frees its slot, and leaves it open for another protocol. Its pool still waits for its end. */
  public void detach() {
    pool.drop(this);
  }

  public boolean isRetiring() {
    return home.isRetiring(this);
  }

  /** Its loop is shutting down. */
  public void drain() {
    if (isReady()) {
      retire();
    } else {
      advanceTo(State.OPENING_TO_DRAIN);
    }
  }

  /** Closes gracefully, and frees its slot and its requests at once. */
  public void close(Throwable why) {
    connection().close();
    onLost(why);
  }

  /** Like {@link #close(Throwable)}, with a reset. */
  public void fail(Throwable why) {
    connection().abort();
    onLost(why);
  }

  /** Its slot is freed last, so that no later request gets a new connection before its own do. */
  private void onLost(@Nullable Throwable why) {
    cause = cause == null ? why : cause;
    home.lose(this);
    handler().onLost();
    if (isReady()) {
      afterItsRequests(pool::drop);
    }
  }

  /** Some may have a place here, and still be in the loop's queue. */
  private void afterItsRequests(Consumer<PooledConnection<H>> step) {
    if (home.isSpent(this) || !context.post(() -> step.accept(this))) {
      step.accept(this);
    }
  }

  void onPoolClosed() {
    if (isReady()) {
      handler().onPoolClosed();
    }
  }

  void close() {
    handler().onRetired();
    connection().close();
  }

  void abortIfOpening() {
    if (!opened.isDone()) {
      abort();
    }
  }

  void abort() {
    SocketException closed = new SocketException("the target was closed");
    if (handler == null) {
      connector.result.completeExceptionally(closed);
      return;
    }
    if (isReady()) {
      advanceTo(State.ABORTED);
    }
    fail(closed);
  }

  private void onClosed(@Nullable Throwable why) {
    if (timer != null) {
      timer.cancel();
    }
    onLost(why);
    if (isReady()) {
      afterItsRequests(pool::onGone);
    } else if (!isSecondTry && CoreAccess.get().isNameRefusal(cause())) {
      var _ = pool.openAgain(this).opened.thenAccept(opened::complete);
      pool.onGone(this);
    } else {
      failToOpen(cause());
    }
  }
}

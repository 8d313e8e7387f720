package io.pollux.scheduler;

import static java.util.Objects.requireNonNull;

import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.HandlerFactory;
import io.pollux.core.Timer;
import io.pollux.scheduler.internal.Lane;
import java.net.SocketException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One connection of a pool, from its look-up to its end. It lives on one loop. */
final class Link<In, Out> {

  final Pool<In, Out> pool;
  final Lane lane;
  final CompletableFuture<Void> ready = new CompletableFuture<>();

  // Guarded by the pool.
  int places;
  long usedNanos;
  boolean retiring;

  private final Pool.Settings<In, Out> settings;
  private final Dial dial;
  private @Nullable Connection connection;
  private volatile @Nullable Exchange<In, Out> exchange;
  private volatile boolean connected;
  private @Nullable Timer timer;
  private @Nullable Claim<In, Out, ?> lessee;
  private long bornNanos;

  Link(Pool<In, Out> pool, Lane lane) {
    this.pool = pool;
    this.lane = lane;
    settings = pool.settings;
    dial = new Dial(lane, settings.connections(), this::onConnected);
  }

  // Opening

  void connect() {
    var _ =
        dial.result.whenComplete(
            (made, failure) -> {
              if (failure == null) {
                secure(made);
              } else if (connection == null) {
                failToOpen(failure);
              }
            });
    dial.start(pool.address, pool.communicator.names);
  }

  private ConnectionHandler onConnected(Connection made) {
    exchange = new Exchange<>(this, made);
    connection = made;
    connected = true;
    var _ = made.closed().whenComplete((_, cause) -> onClosed(cause));
    return exchange();
  }

  private void secure(Connection made) {
    if (settings.tls() == null) {
      logIn();
      return;
    }
    try {
      var _ = made.startTls(settings.tls()).thenRun(this::logIn); // a failure closes the connection
    } catch (RuntimeException wrongSettings) {
      exchange().fail(wrongSettings);
    }
  }

  private void logIn() {
    Login<In, Out> login = settings.protocol().effectiveLogin();
    if (login == null) {
      becomeReady();
    } else {
      exchange().logIn(login, this::becomeReady);
    }
  }

  private void becomeReady() {
    if (!requireNonNull(connection).isOpen()) {
      return;
    }
    bornNanos = System.nanoTime();
    timer =
        lane.loop.schedule(
            Duration.ofNanos(Math.min(settings.idleNanos(), settings.lifetimeNanos())),
            this::checkAge);
    exchange().begin(!pool.onReady(this));
    ready.complete(null);
  }

  void failToOpen(Throwable cause) {
    Phase phase = openingPhase();
    pool.onFailedToOpen(this, phase, cause);
    pool.onGone(this);
    ready.completeExceptionally(
        new RequestException(pool.name, phase, false, String.valueOf(cause.getMessage()), cause));
  }

  /** Any thread. */
  Phase openingPhase() {
    return connected ? Phase.HANDSHAKE : dial.phase();
  }

  /** Any thread, once it is connected. */
  Exchange<In, Out> exchange() {
    return requireNonNull(exchange);
  }

  private void checkAge() {
    long left =
        Math.min(
            settings.lifetimeNanos() - (System.nanoTime() - bornNanos), pool.retireIfIdle(this));
    if (left <= 0) {
      pool.retire(this);
    } else {
      requireNonNull(timer).reset(Duration.ofNanos(left));
    }
  }

  // Leases

  void lend(LeaseClaim<In, Out> claim) {
    if (claim.hasEnded() || !exchange().isUsable()) {
      pool.release(this, claim);
      claim.onLost(Phase.QUEUE, exchange().cause(), true, exchange().hasWorked());

      return;
    }
    if (!exchange().isQuiet()) {
      pool.retire(this);
      pool.release(this, claim);
      claim.onLost(
          Phase.QUEUE,
          new SocketException("the connection was not quiet enough to lend"),
          true,
          true);
      return;
    }
    Lease lease = lendTo(claim, _ -> claim.handlers);
    if (lease != null && pool.isClosed()) {
      drainLease();
    }
    if (lease != null && !claim.succeed(lease, lease::close)) {
      lease.close(); // its factory may have written something
    }
  }

  /** The claim keeps its place until the lease is over. Returns null if it has failed instead. */
  @Nullable Lease lendTo(Claim<In, Out, ?> claim, Function<Lease, HandlerFactory> handlers) {
    Connection lent = requireNonNull(connection);
    Lease lease = new Lease(lent, () -> lane.run(this::takeBack));
    lessee = claim;
    try {
      ConnectionHandler handler = handlers.apply(lease).open(lent);
      if (claim.equals(lessee)) { // else it has been released already
        lent.setHandler(handler);
      }
      return lease;
    } catch (Throwable thrown) {
      lent.abort();
      claim.fail(Phase.SEND, "the lease's handler could not be made", thrown);
      return null;
    }
  }

  private void takeBack() {
    Connection lent = requireNonNull(connection);
    if (lent.isWritable() && !exchange().isSending()) {
      lent.setHandler(exchange());
      lent.resume();
      endLease();
    } else {
      lent.close();
    }
  }

  private void endLease() {
    Claim<In, Out, ?> claim = lessee;
    if (claim != null) {
      lessee = null;
      pool.release(this, claim);
    }
  }

  void drainLease() {
    if (lessee != null) {
      requireNonNull(connection).drain();
    }
  }

  // Ending

  void close() {
    requireNonNull(connection).close();
  }

  void abortIfOpening() {
    if (!ready.isDone()) {
      abort();
    }
  }

  void abort() {
    SocketException closed = new SocketException("the target was closed");
    if (connection == null) {
      dial.result.completeExceptionally(closed);
    } else {
      exchange().failForGood(closed);
    }
  }

  private void onClosed(@Nullable Throwable cause) {
    if (timer != null) {
      timer.cancel();
    }
    exchange().onClosed(cause);
    if (ready.isDone()) {
      pool.drop(this);
      endLease();
      pool.onGone(this);
    } else {
      failToOpen(exchange().cause());
    }
  }
}

package io.pollux.scheduler;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.Handle;
import io.pollux.core.Listener;
import io.pollux.core.Timer;
import io.pollux.scheduler.internal.Admission;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the connections of one service share, and its life from the bind to the end of its drain.
 */
final class Serving<In, Out> {
  /**
   * How long a drain waits for connections that are accepted and not here yet, as in a TLS
   * handshake.
   */
  private static final long ARRIVALS_NANOS = SECONDS.toNanos(1);

  private static final Duration ARRIVALS_CHECK = Duration.ofMillis(10);

  final Tally tally = Tally.ofService();
  final Communicator communicator;
  final Settings<In, Out> settings;
  final Admission admission;
  final Roster<StreamCaller<In, Out>> roster;
  final int depth;
  final CompletableFuture<Void> ended = new CompletableFuture<>();

  private final AsyncHandler<In, Out> handler;

  /** A handler that returns its reply on the loop leaves nothing unfinished to count. */
  private final boolean usesPermits;

  private volatile @Nullable Handle endpoint;
  private volatile boolean draining;
  private volatile boolean forced;
  private volatile boolean awaitsArrivals;

  record Settings<In, Out>(
      Protocol<In, Out> protocol,
      int maxConnections,
      int maxUnfinished,
      long maxUnfinishedBytes,
      int maxPerConnection,
      long idleNanos,
      long receiveNanos,
      Consumer<? super Peer<Out>> onConnect,
      Function<Throwable, @Nullable Out> errorReply,
      @Nullable Function<Throwable, @Nullable Out> badRequestReply) {}

  Serving(
      Communicator communicator,
      Settings<In, Out> settings,
      AsyncHandler<In, Out> handler,
      boolean repliesByReturning) {
    this.communicator = communicator;
    this.settings = settings;
    this.handler = handler;
    usesPermits = !(repliesByReturning && communicator.handlersOnLoop);
    depth = settings.protocol.depth(settings.maxPerConnection);
    admission =
        new Admission(settings.maxUnfinished, settings.maxUnfinishedBytes, this::endIfDrained);
    roster = new Roster<>(settings.maxConnections, communicator.lanes.size());
  }

  /** Takes the listener or the UDP socket. */
  void start(Handle bound) {
    endpoint = bound;
    try {
      communicator.register(this);
    } catch (RejectedExecutionException closed) {
      force();
      throw closed;
    }
  }

  ConnectionHandler open(Connection connection) {
    StreamCaller<In, Out> caller =
        new StreamCaller<>(this, requireNonNull(communicator.lanes.current()), connection);
    if (!roster.admit(caller, StreamCaller::evict) || forced) {
      tally.countFailure(Tally.REFUSED);
      connection.abort();
      return caller;
    }
    caller.start();
    settings.onConnect.accept(caller);
    if (draining) {
      connection.drain();
    }
    return caller;
  }

  // Requests

  boolean tryAcquire() {
    return !usesPermits || admission.tryAcquire();
  }

  void charge(long sizeBytes) {
    if (usesPermits) {
      admission.charge(sizeBytes);
    }
  }

  void release(long sizeBytes) {
    if (usesPermits) {
      admission.release(sizeBytes);
    }
  }

  /** Runs a handler that need not wait for any other. */
  void dispatch(Request<In, Out> request) {
    try {
      communicator.runHandlers(request);
    } catch (RejectedExecutionException rejected) {
      request.failInstead(rejected);
    }
  }

  void handle(In message, Request<In, Out> request) throws Exception {
    if (forced) {
      request.settle();
    } else {
      handler.handle(message, request);
    }
  }

  @Nullable Out errorReply(Caller<In, Out> caller, Throwable failure) {
    return apply(settings.errorReply, caller, failure);
  }

  /** Returns the last message for a client whose request was malformed or late. */
  @Nullable Out badRequestReply(Caller<In, Out> caller, Throwable cause) {
    tally.countFailure(
        cause instanceof SocketTimeoutException ? Tally.RECEIVE_TIMEOUT : Tally.BAD_REQUEST);
    if (settings.badRequestReply != null) {
      return apply(settings.badRequestReply, caller, cause);
    }
    caller.report("a request could not be read", cause);
    return errorReply(caller, cause);
  }

  private @Nullable Out apply(
      Function<Throwable, @Nullable Out> reply, Caller<In, Out> caller, Throwable cause) {
    try {
      return reply.apply(cause);
    } catch (Throwable thrown) {
      caller.report("an error reply could not be made", thrown);
      return null;
    }
  }

  // Ending

  boolean isDraining() {
    return draining;
  }

  boolean isOver() {
    return forced || ended.isDone();
  }

  void shutdown(Duration timeout) {
    drain();
    try {
      Timer deadline = communicator.lanes.next().loop.schedule(timeout, this::force);
      var _ = ended.whenComplete((_, _) -> deadline.cancel());
    } catch (RejectedExecutionException _) {
      force();
    }
  }

  void drain() {
    if (!draining) {
      awaitsArrivals = true;
      draining = true;
      if (endpoint instanceof Listener listener) {
        listener.close();
      }
      roster.members().forEach(caller -> caller.connection.drain());
      awaitArrivals(System.nanoTime() + ARRIVALS_NANOS);
    }
  }

  private void awaitArrivals(long deadlineNanos) {
    if (!forced
        && endpoint instanceof Listener listener
        && listener.connectionCount() > 0
        && deadlineNanos - System.nanoTime() > 0) {
      try {
        listener.loop().schedule(ARRIVALS_CHECK, () -> awaitArrivals(deadlineNanos));
        return;
      } catch (RejectedExecutionException _) {
        // Its loop has stopped, and none will come.
      }
    }
    awaitsArrivals = false;
    endIfDrained();
  }

  void force() {
    forced = true;
    drain();
    roster.members().forEach(StreamCaller::abort);
    endIfDrained();
  }

  void onGone(StreamCaller<In, Out> caller) {
    roster.remove(caller, caller.lane);
    endIfDrained();
  }

  private void endIfDrained() {
    if (draining
        && roster.members().isEmpty()
        && (forced || (!awaitsArrivals && admission.unfinished() == 0))) {
      Handle bound = requireNonNull(endpoint);
      bound.close();
      ended.complete(null);
    }
  }
}

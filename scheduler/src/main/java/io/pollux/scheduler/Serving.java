package io.pollux.scheduler;

import static java.util.Objects.requireNonNull;

import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.Handle;
import io.pollux.core.Listener;
import io.pollux.core.Timer;
import io.pollux.scheduler.internal.Admission;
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

  record Settings<In, Out>(
      Protocol<In, Out> protocol,
      int maxConnections,
      int maxUnfinished,
      long maxUnfinishedBytes,
      int maxPerConnection,
      long idleNanos,
      long receiveNanos,
      Consumer<Peer<Out>> onConnect,
      Function<Throwable, @Nullable Out> errorReply) {}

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
    try {
      return settings.errorReply.apply(failure);
    } catch (RuntimeException thrown) {
      caller.report("errorReply threw an exception", thrown);
      return null;
    }
  }

  // Ending

  boolean isDraining() {
    return draining;
  }

  boolean isForced() {
    return forced;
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
      draining = true;
      if (endpoint instanceof Listener listener) {
        listener.close();
      }
      roster.members().forEach(caller -> caller.connection().drain());
      endIfDrained();
    }
  }

  void force() {
    forced = true;
    drain();
    roster.members().forEach(caller -> caller.connection().abort());
    endIfDrained();
  }

  void onGone(StreamCaller<In, Out> caller) {
    roster.remove(caller, caller.lane);
    endIfDrained();
  }

  private void endIfDrained() {
    if (draining && roster.members().isEmpty() && (forced || admission.unfinished() == 0)) {
      Handle bound = requireNonNull(endpoint);
      bound.close();
      ended.complete(null);
    }
  }
}

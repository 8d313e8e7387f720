package io.pollux.scheduler.internal;

import static java.util.Objects.requireNonNull;

import io.pollux.core.Connection;
import io.pollux.core.ConnectionOptions;
import io.pollux.core.EventLoop;
import io.pollux.core.HandlerFactory;
import io.pollux.core.Timer;
import io.pollux.scheduler.Scheduler;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The one implementation of {@link Scheduler}. */
public final class RunningScheduler extends Scheduler {
  public final Closer closer;
  final Communicator communicator;
  private final boolean global;

  public RunningScheduler(Communicator communicator, Closer closer, boolean global) {
    this.communicator = communicator;
    this.closer = closer;
    this.global = global;
  }

  @Override
  public List<EventLoop> loops() {
    return communicator.loops.all();
  }

  @Override
  public CompletableFuture<Connection> connect(
      String host, int port, ConnectionOptions options, HandlerFactory handlers) {
    InetSocketAddress address = InetSocketAddress.createUnresolved(host, port);
    LoopContext context = communicator.contexts.nearest();
    Connector connector =
        new Connector(
            context, requireNonNull(options, "options"), requireNonNull(handlers, "handlers"));
    IsolatingFuture<Connection> result = communicator.newPending(context);
    result.whenDone(_ -> connector.result.cancel(false));
    var _ =
        connector.result.whenComplete(
            (connection, failure) ->
                communicator.deliver(
                    () -> {
                      if (failure != null) {
                        result.completeExceptionally(failure);
                      } else if (!result.complete(connection)) {
                        connection.abort();
                      }
                    }));
    connector.start(address, communicator.names);
    return result;
  }

  @Override
  public <T extends @Nullable Object> CompletableFuture<List<T>> all(
      Duration timeout, Collection<? extends CompletableFuture<? extends T>> calls) {
    return FanOut.all(communicator, timeout, List.copyOf(calls));
  }

  @Override
  public <T extends @Nullable Object> CompletableFuture<T> firstToSucceed(
      Duration timeout, Collection<? extends CompletableFuture<? extends T>> calls) {
    return FanOut.first(communicator, timeout, List.copyOf(calls));
  }

  @Override
  public CompletableFuture<Void> sleep(Duration time) {
    requireNonNull(time, "time");
    LoopContext context = communicator.contexts.nearest();
    IsolatingFuture<Void> woken = communicator.newPending(context);
    Timer timer = context.loop.schedule(time, () -> communicator.complete(woken, null, null));
    woken.whenDone(_ -> timer.cancel());
    return woken;
  }

  @Override
  public CompletableFuture<Void> shutdown(Duration timeout) {
    if (global) {
      throw new IllegalStateException(
          "the global scheduler is shared, and cannot be closed: close its services and targets");
    }
    closer.begin(timeout);
    return termination();
  }

  @Override
  public CompletableFuture<Void> termination() {
    return communicator.following(closer.ended);
  }

  @Override
  public void close() {
    var _ = shutdown(communicator.shutdownTimeout);
    communicator.awaitIfSafe(closer.ended);
  }
}

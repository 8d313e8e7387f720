package io.pollux.scheduler;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.pollux.core.EventLoop;
import io.pollux.core.internal.control.Durations;
import io.pollux.scheduler.internal.CallFuture;
import io.pollux.scheduler.internal.Communicator;
import io.pollux.scheduler.internal.IsolatingFuture;
import io.pollux.scheduler.internal.Messages;
import io.pollux.scheduler.internal.target.Pin;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A lasting connection that hears pushes. When it is lost another is made and logged in, after a
 * wait that grows. What the server pushes meanwhile is missed. Every method is for any thread.
 *
 * {@snippet :
 * Subscription<String, String> news = target.subscription()
 *     .setup(connection -> connection.request("SUBSCRIBE news").get())
 *     .heartbeat("PING", Duration.ofSeconds(15))
 *     .start(System.out::println);
 * }
 *
 * @param <In> the replies and pushes
 * @param <Out> the requests
 * @see Requester#subscription
 */
public final class Subscription<In, Out> implements AutoCloseable {
  private final Builder<In, Out> settings;
  private final Consumer<? super In> onPush;

  /** The scheduler's end completes it too. */
  private final IsolatingFuture<Void> closed;

  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private volatile @Nullable PinnedConnection<In, Out> current;
  private volatile @Nullable Throwable lastLoss;

  /** Complete while there is a connection that has been set up. */
  private volatile CompletableFuture<Void> ready = new CompletableFuture<>();

  /**
   * Says what has to be said on each new connection.
   *
   * @param <In> the replies
   * @param <Out> the requests
   */
  @FunctionalInterface
  public interface Setup<In, Out> {
    /** Runs on a virtual thread, so it may block. If it throws, the connection counts as lost. */
    void run(PinnedConnection<In, Out> connection) throws Exception;
  }

  private Subscription(Builder<In, Out> settings, Consumer<? super In> onPush) {
    this.settings = settings;
    this.onPush = onPush;
    Communicator communicator = settings.requester.communicator();
    closed = communicator.newPending(communicator.contexts.nearest());
  }

  private void start() {
    Thread thread = Thread.ofVirtual().name("pollux-subscription").start(this::run);
    closed.whenDone(_ -> thread.interrupt());
    if (settings.requester instanceof TargetGroup<In, Out> group) {
      group.balancer.endWithGroup(closed);
    }
  }

  private void run() {
    try {
      for (long waitNanos = settings.firstNanos;
          isWanted();
          waitNanos = Math.min(settings.longestNanos, Math.max(waitNanos, 2 * waitNanos))) {
        // One that is dropped at once must not bring the wait back down.
        if (holdConnection() >= settings.longestNanos) {
          waitNanos = settings.firstNanos;
        }
        if (isWanted()) {
          // Jitter, or all of a restarted server's clients would come back together.
          NANOSECONDS.sleep(waitNanos - ThreadLocalRandom.current().nextLong(waitNanos / 2 + 1));
        }
      }
    } catch (InterruptedException _) {
      // It has been closed.
    } finally {
      closed.complete(null);
      CompletableFuture<Void> awaited = ready;
      ready = CompletableFuture.failedFuture(noConnection());
      awaited.completeExceptionally(noConnection());
      ended.complete(null);
    }
  }

  private boolean isWanted() {
    return !closed.isDone() && !settings.requester.isClosed();
  }

  /** Returns for how long it had one. */
  private long holdConnection() throws InterruptedException {
    CompletableFuture<PinnedConnection<In, Out>> asked =
        settings.requester.pin(Requester.DEFAULT_TIMEOUT, onPush);
    long sinceNanos = 0;
    try {
      PinnedConnection<In, Out> connection = asked.get();
      sinceNanos = System.nanoTime();
      // Before the setup, which may read its list of topics just before one is added.
      current = connection;
      settings.setup.run(connection);
      lastLoss = null;
      ready.complete(null);
      tellLoss(awaitLoss((Pin<In, Out>) connection));
    } catch (InterruptedException closing) {
      throw closing;
    } catch (Throwable thrown) {
      tellLoss(CallFuture.unwrap(thrown));
    } finally {
      current = null;
      asked.cancel(false);
      var _ = asked.thenAccept(PinnedConnection::close);
    }
    return sinceNanos == 0 ? 0 : System.nanoTime() - sinceNanos;
  }

  private Throwable awaitLoss(Pin<In, Out> connection)
      throws InterruptedException, ExecutionException {
    Out heartbeat = settings.heartbeat;
    while (heartbeat != null) {
      try {
        return connection.lost.get(
            settings.heartbeatNanos - (System.nanoTime() - connection.heardNanos), NANOSECONDS);
      } catch (TimeoutException _) {
        if (System.nanoTime() - connection.heardNanos >= settings.heartbeatNanos) {
          connection.request(heartbeat, Duration.ofNanos(settings.heartbeatNanos)).get();
        }
      }
    }
    return connection.lost.get();
  }

  private void tellLoss(Throwable cause) {
    lastLoss = cause;
    current = null;
    if (ready.isDone()) {
      ready = new CompletableFuture<>();
    }
    EventLoop loop = settings.requester.communicator().contexts.nearest().loop;
    try {
      if (isWanted() && settings.onLoss != null) {
        settings.onLoss.accept(cause);
      } else if (isWanted()) {
        loop.report("a subscription to " + settings.requester + " has no connection", cause);
      }
    } catch (Throwable thrown) {
      loop.report("onLoss of a subscription threw an exception", thrown);
    }
  }

  /** Returns whether it has a connection that has been set up. */
  public boolean isConnected() {
    return ready.state() == Future.State.SUCCESS;
  }

  /** Returns a future that completes once {@link #isConnected}, and fails if it is closed first. */
  public CompletableFuture<Void> connected() {
    return settings.requester.communicator().following(ready);
  }

  /**
   * Sends a request on the present connection, as to subscribe to one more thing. It fails at once
   * if there is none, so note first what the next {@link Builder#setup} has to repeat.
   */
  public CompletableFuture<In> request(Out request) {
    return onCurrent(connection -> connection.request(request));
  }

  /** Like {@link #request}, for a message that gets no reply, or only pushes. */
  public CompletableFuture<Void> send(Out message) {
    return onCurrent(connection -> connection.send(message));
  }

  private <T extends @Nullable Object> CompletableFuture<T> onCurrent(
      Function<PinnedConnection<In, Out>, CompletableFuture<T>> call) {
    PinnedConnection<In, Out> connection = current;
    try {
      if (connection != null) {
        return call.apply(connection);
      }
    } catch (IllegalStateException _) {
      // It has just been lost.
    }
    return CompletableFuture.failedFuture(noConnection());
  }

  private RequestException noConnection() {
    Throwable cause = lastLoss;
    String why =
        "the subscription has no connection now" + (cause == null ? "" : ": " + cause.getMessage());
    return new RequestException(settings.requester.toString(), Phase.CONNECT, false, why, cause);
  }

  /**
   * Closes the connection, and makes no other. It does not wait. Closing its target does this too.
   */
  @Override
  public void close() {
    closed.complete(null);
  }

  /**
   * Returns a future that completes once it has been closed and calls nothing more but for pushes
   * that had arrived.
   */
  public CompletableFuture<Void> termination() {
    return settings.requester.communicator().following(ended);
  }

  /**
   * The settings of a {@link Subscription}. For one thread at a time.
   *
   * @param <In> the replies and pushes
   * @param <Out> the requests
   */
  public static final class Builder<In, Out> {
    private final Requester<In, Out> requester;
    private Setup<In, Out> setup = _ -> {};
    private @Nullable Consumer<Throwable> onLoss;
    private @Nullable Out heartbeat;
    private long heartbeatNanos;
    private long firstNanos = MILLISECONDS.toNanos(100);
    private long longestNanos = SECONDS.toNanos(10);

    Builder(Requester<In, Out> requester) {
      this.requester = requester;
    }

    /** Sets what subscribes, after the login of each connection. Default: nothing. */
    public Builder<In, Out> setup(Setup<In, Out> steps) {
      setup = requireNonNull(steps, "steps");
      return this;
    }

    /**
     * Sets who hears, on a virtual thread, of each loss and each failed attempt. Default: the
     * loop's error handler.
     */
    public Builder<In, Out> onLoss(Consumer<Throwable> listener) {
      onLoss = requireNonNull(listener, "listener");
      return this;
    }

    /**
     * Has {@code request} sent when nothing has arrived for {@code period}. With no reply in as
     * long again, the connection is lost. Default: none.
     */
    public Builder<In, Out> heartbeat(Out request, Duration period) {
      heartbeatNanos = Durations.positiveNanos(period, "period");
      heartbeat = Messages.take(request);
      return this;
    }

    /**
     * Sets the wait before a new connection, which doubles from {@code first} to {@code longest}
     * and is cut by up to half at random. It starts afresh after a connection that has lasted for
     * {@code longest}. Default: 100 ms and 10 seconds.
     */
    public Builder<In, Out> backOff(Duration first, Duration longest) {
      firstNanos = Durations.positiveNanos(first, "first");
      longestNanos = Durations.nanos(longest);
      if (longestNanos < firstNanos) {
        throw new IllegalArgumentException(
            "the longest wait, " + longest + ", is shorter than the first, " + first);
      }
      return this;
    }

    /**
     * Begins to connect. {@code onPush} runs on the connection's loop, in order, and must not
     * block.
     */
    public Subscription<In, Out> start(Consumer<? super In> onPush) {
      Builder<In, Out> fixed = new Builder<>(requester);
      fixed.setup = setup;
      fixed.onLoss = onLoss;
      fixed.heartbeat = heartbeat;
      fixed.heartbeatNanos = heartbeatNanos;
      fixed.firstNanos = firstNanos;
      fixed.longestNanos = longestNanos;
      Subscription<In, Out> subscription =
          new Subscription<>(fixed, requireNonNull(onPush, "onPush"));
      subscription.start();
      return subscription;
    }
  }
}

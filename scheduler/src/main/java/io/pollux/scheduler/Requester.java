package io.pollux.scheduler;

import static java.util.Objects.requireNonNull;

import io.pollux.core.HandlerFactory;
import io.pollux.scheduler.internal.Durations;
import io.pollux.scheduler.internal.pool.Pool;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Somewhere to send requests: a {@link Target} or a {@link TargetGroup}.
 *
 * <p>One deadline covers all of a request, from the wait for a connection to the last byte of the
 * reply. Its future fails with a {@link RequestException}. Completing the future by any other
 * means, such as {@code cancel}, gives the request up and frees its place.
 *
 * @param <In> the replies
 * @param <Out> the requests, which must not change while they are under way
 */
public abstract class Requester<In, Out> {
  /** Stands for the target's own setting. */
  private static final long DEFAULT_TIMEOUT = 0;

  Requester() {}

  /** Sends a request, with the target's {@linkplain TargetBuilder#requestTimeout deadline}. */
  public final CompletableFuture<In> request(Out request) {
    return call(request, DEFAULT_TIMEOUT);
  }

  /** Sends a request, with a deadline of its own. */
  public final CompletableFuture<In> request(Out request, Duration timeout) {
    return call(request, Math.max(1, Durations.nanos(timeout)));
  }

  /**
   * Takes a connection out of the pool, logged in, and gives it and its unread bytes a handler of
   * its own, on its loop. The timeout covers the wait for it. The connection hears {@code
   * onShutdown} when its target is closed.
   */
  public final CompletableFuture<Lease> lease(HandlerFactory handlers, Duration timeout) {
    requireNonNull(handlers, "handlers");
    long nanos = Durations.nanos(timeout);
    return start(pool -> new LeaseRequest<>(pool, handlers, nanos));
  }

  private CompletableFuture<In> call(Out request, long nanos) {
    requireNonNull(request, "request");
    return start(
        pool ->
            new CodecRequest<>(
                pool, request, nanos == DEFAULT_TIMEOUT ? pool.settings.requestNanos() : nanos));
  }

  abstract <R> CompletableFuture<R> start(
      Function<Pool<CodecClientHandler<In, Out>>, TargetRequest<In, Out, R>> requests);
}

package io.pollux.scheduler;

import static java.util.Objects.requireNonNull;

import io.pollux.scheduler.internal.balance.Balancer;
import io.pollux.scheduler.internal.pool.Pool;
import io.pollux.scheduler.internal.pool.Route;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Targets that can each answer the same requests. A request goes to the one with the least load for
 * its capacity, and on to another if that one cannot be reached, or loses it and it is safe to
 * repeat. The group does not own its members: close one after removing it.
 *
 * @param <In> the replies
 * @param <Out> the requests
 * @see Scheduler#group
 */
public final class TargetGroup<In, Out> extends Requester<In, Out> {
  private final Balancer<Target<In, Out>, CodecClientHandler<In, Out>> balancer = new Balancer<>();

  TargetGroup() {}

  @Override
  <R> CompletableFuture<R> start(
      Function<Pool<CodecClientHandler<In, Out>>, TargetRequest<In, Out, R>> requests) {
    Route<CodecClientHandler<In, Out>> route = balancer.newRoute();
    Pool<CodecClientHandler<In, Out>> first = route.next();
    return first == null
        ? CompletableFuture.failedFuture(TargetRequest.exceptionOf(Balancer.noMembers()))
        : requests.apply(first).start(route);
  }

  /** Adds a member. Returns false if it is one already. */
  public boolean add(Target<In, Out> target) {
    return balancer.add(requireNonNull(target, "target"), () -> target.pool);
  }

  /** Sends a member nothing more. What it has goes on. Returns false if it is not one. */
  public boolean remove(Target<In, Out> target) {
    return balancer.remove(target) != null;
  }

  /** Returns the members as they are now. */
  public List<Target<In, Out>> members() {
    return balancer.keys();
  }

  /** Returns the members that are set aside now. They get requests only if no other can. */
  public List<Target<In, Out>> membersSetAside() {
    return balancer.keysSetAside();
  }

  /**
   * Sets how many failures in a row set a member aside, and for how long before one request tests
   * it. Default: 3, and 5 seconds.
   */
  public TargetGroup<In, Out> setAsideAfter(int failures, Duration coolDown) {
    balancer.setAsideAfter(failures, coolDown);
    return this;
  }
}

package io.pollux.scheduler.internal.pool;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.stream.Stream;

/**
 * The requests that wait for a place in one pool. Those that have lost their connection come before
 * the rest, and each kind keeps its order. It is guarded by its pool, but for {@link #size}.
 */
final class WaitQueue<H extends PooledHandler> {
  private final LinkedHashSet<PoolRequest<H, ?>> returned = new LinkedHashSet<>();
  private final LinkedHashSet<PoolRequest<H, ?>> fresh = new LinkedHashSet<>();
  private final int depth;
  private volatile int size;
  private long demand;

  WaitQueue(int depth) {
    this.depth = depth;
  }

  /** Any thread. */
  int size() {
    return size;
  }

  /** Returns how many places they want. */
  long demand() {
    return demand;
  }

  void add(PoolRequest<H, ?> request, boolean wasPlaced) {
    (wasPlaced ? returned : fresh).add(request);
    demand += request.places(depth);
    size = returned.size() + fresh.size();
    request.onQueued();
  }

  boolean remove(PoolRequest<H, ?> request) {
    if (!returned.remove(request) && !fresh.remove(request)) {
      return false;
    }
    demand -= request.places(depth);
    size = returned.size() + fresh.size();
    request.onUnqueued();
    return true;
  }

  PoolRequest<H, ?> first() {
    return returned.isEmpty() ? fresh.getFirst() : returned.getFirst();
  }

  /** Takes out the first that want {@code places} between them. */
  List<PoolRequest<H, ?>> take(long places) {
    List<PoolRequest<H, ?>> taken = new ArrayList<>();
    for (long end = demand - places; demand > end && size > 0; ) {
      taken.add(first());
      remove(taken.getLast());
    }
    return taken;
  }

  Iterator<PoolRequest<H, ?>> inTurn() {
    return Stream.concat(returned.stream(), fresh.stream()).iterator();
  }
}

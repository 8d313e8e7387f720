package io.pollux.core.internal.memory;

import io.pollux.core.internal.poller.Clock;
import java.util.Comparator;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The claims that share one turn, in the order in which they are served. Its owner guards it. */
final class Lane {
  /** Who may reserve past the budget. */
  @Nullable Holder turn;

  /** When a claim was last served. */
  long movedNanos = Clock.now();

  private final TreeSet<Claim> steps = new TreeSet<>(Comparator.comparingLong(Claim::number));
  private final TreeSet<Claim> fresh = new TreeSet<>(Comparator.comparingLong(Claim::number));

  /** The largest come first, since they are nearest to finishing and free the most. */
  private final TreeSet<Claim> growing =
      new TreeSet<>(
          Comparator.comparingLong(Claim::heldBytes).reversed().thenComparingLong(Claim::number));

  private boolean newestIsNext;

  boolean isEmpty() {
    return steps.isEmpty() && fresh.isEmpty() && growing.isEmpty();
  }

  void add(Claim claim) {
    if (isEmpty()) {
      movedNanos = Clock.now();
    }
    queueOf(claim.kind()).add(claim);
  }

  boolean remove(Claim claim) {
    return queueOf(claim.kind()).remove(claim);
  }

  void onServed() {
    movedNanos = Clock.now();
    newestIsNext = !newestIsNext;
  }

  /**
   * Whether a peer has stalled shows only once it is served. So the oldest and the newest
   * alternate: nobody starves, and a crowd that has stalled does not stand before every newcomer.
   */
  @Nullable Claim next(Claim.Kind kind) {
    TreeSet<Claim> queue = queueOf(kind);
    if (queue.isEmpty()) {
      return null;
    }
    return newestIsNext && kind != Claim.Kind.GROWTH ? queue.last() : queue.first();
  }

  @Nullable Claim nextForTurn() {
    if (!steps.isEmpty()) {
      return next(Claim.Kind.STEP);
    }
    boolean takesFresh = growing.isEmpty() || (newestIsNext && !fresh.isEmpty());
    return next(takesFresh ? Claim.Kind.NEW : Claim.Kind.GROWTH);
  }

  private TreeSet<Claim> queueOf(Claim.Kind kind) {
    return switch (kind) {
      case STEP -> steps;
      case GROWTH -> growing;
      case NEW -> fresh;
    };
  }
}

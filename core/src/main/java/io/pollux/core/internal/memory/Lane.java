package io.pollux.core.internal.memory;

import io.pollux.core.internal.poller.Clock;
import java.util.Comparator;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The claims that share one turn, in the order in which they are served. Its owner guards it.
 *
 * <p>Whether a peer has stalled shows only once it is served. So the first in line and the newest
 * alternate: nobody starves, and a crowd that has stalled does not stand before every newcomer.
 */
final class Lane {
  private static final Comparator<Claim> BY_NUMBER = Comparator.comparingLong(Claim::number);

  /** Who may reserve past the budget. */
  @Nullable Holder turn;

  /** When a claim was last served. */
  long movedNanos = Clock.now();

  private final TreeSet<Claim> steps = new TreeSet<>(BY_NUMBER);

  /** Of those that have begun, the largest come first: they are nearest to freeing the most. */
  private final TreeSet<Claim> inLine =
      new TreeSet<>(
          Comparator.<Claim>comparingLong(
                  it -> it.kind() == Claim.Kind.GROWTH ? -it.heldBytes() : 0)
              .thenComparing(BY_NUMBER));

  private final TreeSet<Claim> byArrival =
      new TreeSet<>(Comparator.comparingLong(Claim::arrivalNanos).thenComparing(BY_NUMBER));

  private boolean newestIsNext;
  private boolean newestStepIsNext;

  boolean isEmpty() {
    return steps.isEmpty() && inLine.isEmpty();
  }

  void add(Claim claim) {
    if (isEmpty()) {
      movedNanos = Clock.now();
    }
    if (claim.kind() == Claim.Kind.STEP) {
      steps.add(claim);
    } else {
      inLine.add(claim);
      byArrival.add(claim);
    }
  }

  void remove(Claim claim) {
    steps.remove(claim);
    inLine.remove(claim);
    byArrival.remove(claim);
  }

  void onServed(Claim claim) {
    movedNanos = Clock.now();
    newestStepIsNext ^= claim.kind() == Claim.Kind.STEP;
    newestIsNext ^= claim.kind() != Claim.Kind.STEP;
  }

  @Nullable Claim next() {
    if (!steps.isEmpty()) {
      return newestStepIsNext ? steps.last() : steps.first();
    }
    if (inLine.isEmpty()) {
      return null;
    }
    return newestIsNext ? byArrival.last() : inLine.first();
  }

  /** Returns how a claim is judged. A newcomer must not hold up those who could grow behind it. */
  Claim.Kind kindOf(Claim claim) {
    boolean passes = claim.kind() == Claim.Kind.NEW && inLine.first().kind() == Claim.Kind.GROWTH;
    return passes ? Claim.Kind.GROWTH : claim.kind();
  }
}

package io.pollux.core.internal.memory;

import static java.util.Objects.requireNonNull;

import io.pollux.core.internal.control.Budget;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The claims that wait for room. One holder of each lane has a turn and may go past the budget, so
 * a message of any size gets through, and parts of messages never wait for each other.
 *
 * <p>Every method is for any thread. A holder's lock may be taken under this one's.
 */
final class Waiters {
  /** Bounds the time under the lock. The next release or sweep goes on. */
  private static final int SERVED_AT_ONCE_MAX = 64;

  private final MemoryBudget budget;

  /** In the order in which they were last served, so that no lane has all the room. */
  private final LinkedHashMap<Object, Lane> lanes = new LinkedHashMap<>();

  private final Map<Holder, List<Claim>> claims = new HashMap<>();

  private volatile boolean hasClaims;
  private long lastNumber;

  Waiters(MemoryBudget budget) {
    this.budget = budget;
  }

  boolean hasClaims() {
    return hasClaims;
  }

  /** Has {@code then} run once the bytes are reserved. */
  synchronized void add(Holder holder, Object key, Claim.Kind kind, long bytes, Runnable then) {
    Claim claim =
        new Claim(
            holder,
            key,
            kind,
            bytes,
            holder.heldBytes(),
            holder.arrivalNanos(),
            ++lastNumber,
            then);
    lanes.computeIfAbsent(key, _ -> new Lane()).add(claim);
    claims.computeIfAbsent(holder, _ -> new ArrayList<>(1)).add(claim);
    hasClaims = true;
    holder.setWaiting(true);
    serveOrLeave(holder); // room may have come free since the caller looked
  }

  /** A holder that closes comes here only if it sees a claim or a turn, so this looks last. */
  private void serveOrLeave(Holder holder) {
    if (holder.isClosed()) {
      leave(holder);
    } else {
      serve();
    }
  }

  /** Serves those for whom there is room, or a turn. */
  synchronized void serve() {
    for (int served = 0; hasClaims && served < SERVED_AT_ONCE_MAX; served++) {
      Claim next = nextThatFits();
      if (next == null) {
        next = nextForTurn();
        if (next == null) {
          return;
        }
        beginTurn(next.holder(), next.lane());
      }
      Lane lane = laneOf(next.lane());
      lane.onServed(next);
      lanes.putLast(next.lane(), lane);
      grant(next);
      if (next.holder().hasTurn()) {
        List.copyOf(claims.getOrDefault(next.holder(), List.of())).stream()
            .filter(it -> it.bytes() <= Budget.STREAM_BYTES)
            .forEach(this::grant);
      }
    }
  }

  private void grant(Claim claim) {
    claim.holder().onGranted(claim.bytes());
    dismiss(claim);
  }

  private @Nullable Claim nextThatFits() {
    for (Lane lane : lanes.values()) {
      Claim next = lane.next();
      if (next != null && budget.fits(lane.kindOf(next), next.bytes())) {
        return next;
      }
    }
    return null;
  }

  private @Nullable Claim nextForTurn() {
    if (budget.allowsTurn()) {
      for (Lane lane : lanes.values()) {
        Claim next = lane.turn == null ? lane.next() : null;
        // Streams stay after their connection's turn, so a crowd must not come in by turns.
        if (next != null && next.kind() == Claim.Kind.STREAMS) {
          next = budget.isPast(Budget.Mark.STRAINED) ? null : lane.newcomer();
        }
        if (next != null) {
          return next;
        }
      }
    }
    return null;
  }

  /** For what has been made already. Does nothing unless the turn is free. */
  synchronized void takeTurn(Holder holder, Object key) {
    Lane lane = lanes.get(key);
    if ((lane == null || lane.turn == null) && !holder.hasTurn()) {
      lanes.computeIfAbsent(key, _ -> new Lane());
      beginTurn(holder, key);
      serveOrLeave(holder); // its bytes no longer stand in the way
    }
  }

  private void beginTurn(Holder holder, Object key) {
    leaveTurn(holder);
    laneOf(key).turn = holder;
    holder.setTurn(key);
  }

  synchronized void endTurn(Holder holder) {
    leaveTurn(holder);
    serve();
  }

  private void leaveTurn(Holder holder) {
    Object key = holder.turn();
    if (key != null) {
      laneOf(key).turn = null;
      holder.setTurn(null);
      dropIfUnused(key);
    }
  }

  /** The holder has ended, and whoever waits on its behalf is woken to find that out. */
  synchronized void leave(Holder holder) {
    List.copyOf(claims.getOrDefault(holder, List.of())).forEach(this::dismiss);
    endTurn(holder);
  }

  private void dismiss(Claim claim) {
    laneOf(claim.lane()).remove(claim);
    dropIfUnused(claim.lane());
    List<Claim> own = requireNonNull(claims.get(claim.holder()));
    own.remove(claim);
    if (own.isEmpty()) {
      claims.remove(claim.holder());
      claim.holder().setWaiting(false);
    }
    hasClaims = !claims.isEmpty();
    claim.holder().post(claim.then());
  }

  /** Returns for how long nobody has been served in a lane in which this holder waits. */
  synchronized long blockedNanos(Holder holder, long nowNanos) {
    long most = 0;
    for (Claim claim : claims.getOrDefault(holder, List.of())) {
      most = Math.max(most, nowNanos - laneOf(claim.lane()).movedNanos);
    }
    return most;
  }

  private Lane laneOf(Object key) {
    return requireNonNull(lanes.get(key));
  }

  private void dropIfUnused(Object key) {
    Lane lane = laneOf(key);
    if (lane.turn == null && lane.isEmpty()) {
      lanes.remove(key);
    }
  }
}

package io.pollux.core.internal.memory;

import io.pollux.core.internal.control.MemoryAccount;
import io.pollux.core.internal.poller.Clock;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * What one connection holds, and whether its peer is moving it. Its state is under its own lock,
 * under which no other is taken. Methods are for its loop, unless they say otherwise.
 */
public abstract class Holder implements MemoryAccount {
  /** A message may always gather this much, so small ones never wait. */
  private static final int FREE_BYTES = 4 * 1024;

  private static final int SHORT_WINDOW_BYTES = 16 * 1024;
  private static final int UNKNOWN = -1;
  private static final Object AWAITED = new Object();

  /** Where it is among the {@link Turns}. */
  enum Place {
    NONE,
    WAITING,
    HAS_TURN,
    PAUSED_IN_TURN
  }

  /** Whom the connection is waiting for. */
  public enum Awaits {
    NOBODY,
    SENDER,
    READER
  }

  private final LoopBudget budget;
  private final MemoryBudget group;
  private final Progress progress = new Progress();

  // In the socket's own buffers, which the pool counts.
  private long socketBytes;
  private long socketSharedBytes;
  private long socketGatheredBytes;

  // Through the account.
  private long bufferedBytes;
  private long gatheredBytes;
  private long arrayBytes;

  private Awaits awaits = Awaits.NOBODY;
  private volatile Place place = Place.NONE;
  private long placeNanos;
  private long waitedNanos;
  private long mostGatheredBytes;
  private volatile @Nullable Standing markedAs;
  private double sharedPart;
  private long exemptBytes;
  private long markedBytes;
  private int unacknowledgedBytes = UNKNOWN;
  private volatile boolean awaited;
  private boolean listed;
  private boolean closed;

  protected Holder(LoopBudget budget) {
    this.budget = budget;
    group = budget.group;
  }

  /** Calls {@link #update} with how things stand. */
  protected abstract void refresh();

  /** Returns what the kernel has yet to deliver, or a negative number if it does not say. */
  protected abstract int unacknowledgedBytes();

  /** Any thread. Those with equal keys take turns with each other. */
  protected abstract Object queueKey();

  /** Any thread. Returns how long a part of a message may wait for anything but its sender. */
  protected abstract long maxWaitNanos();

  protected abstract boolean hasEnded();

  protected abstract void onWaitOver();

  protected abstract void end(IOException cause);

  /** Returns false if it cannot free memory and stay open. If it can, {@code then} runs after. */
  protected abstract boolean shed(Runnable then);

  // The socket

  /**
   * Takes what the socket's buffers hold.
   *
   * @param own the heap that ending it would free
   * @param shared the bytes that it has queued and others may have too
   * @param gathered the part of {@code own} that is an unfinished message
   * @param movedBytes how many bytes the peer that it {@code now} awaits has just moved
   */
  protected final void update(long own, long shared, long gathered, Awaits now, long movedBytes) {
    synchronized (this) {
      socketBytes = own;
      socketSharedBytes = shared;
      socketGatheredBytes = gathered;
      if (!isToBlame() || now != awaits) {
        progress.excuse(budget.loop.nowNanos());
      }
      awaits = now;
      recount();
      progress.onMoved(movedBytes, budget.loop.nowNanos());
    }
    if (movedBytes > 0 || now != Awaits.READER) {
      unacknowledgedBytes = UNKNOWN;
    }
    budget.publish();
    if (now == Awaits.READER && unacknowledgedBytes == UNKNOWN) {
      budget.startSweeps(); // progress can be seen only against an earlier look
    }
    leaveTurnsIfDone();
  }

  /** Any thread. */
  public final boolean isWaiting() {
    Place now = place;
    return now == Place.WAITING || now == Place.PAUSED_IN_TURN;
  }

  /** Returns false if the socket has to wait for memory before it reads. */
  public final boolean askToRead() {
    if (place == Place.NONE && !hasRoomToGather()) {
      group.turns.join(this, awaited ? AWAITED : queueKey());
      group.startSweeps();
    }
    pauseTurnIfFull();
    return !isWaiting();
  }

  private void pauseTurnIfFull() {
    if (hasTurn() && group.isFullOfReplies() != isWaiting()) {
      group.turns.setPaused(this, !isWaiting());
      group.startSweeps();
    }
  }

  private boolean hasTurn() {
    return place.compareTo(Place.HAS_TURN) >= 0;
  }

  /** Each may take half of what is left, so there is some left for smaller ones. */
  @Override
  public final synchronized boolean hasRoomToGather() {
    return allGatheredBytes() < Math.max(FREE_BYTES, group.roomBytes() / 2);
  }

  public final synchronized long waitedNanos() {
    return waitedNanos + (isWaiting() ? Clock.now() - placeNanos : 0);
  }

  /** The socket has ended, and its handler has heard of it. */
  public final void close() {
    synchronized (this) {
      count(-bufferedBytes - gatheredBytes);
      closed = true;
      socketBytes = socketSharedBytes = socketGatheredBytes = 0;
      bufferedBytes = gatheredBytes = arrayBytes = 0;
      recount();
    }
    budget.publish();
    leaveTurnsIfDone();
  }

  // The account

  @Override
  public final synchronized void addBuffered(long bytes) {
    if (!closed) {
      bufferedBytes += bytes;
      count(bytes);
      recount();
    }
  }

  @Override
  public final void addGathered(long bytes) {
    synchronized (this) {
      if (!closed) {
        gatheredBytes += bytes;
        count(bytes);
        recount();
      }
    }
    leaveTurnsIfDone();
  }

  @Override
  public final void setAwaited(boolean awaited) {
    this.awaited = awaited;
  }

  @Override
  public final void addShared(byte[] array) {
    group.arrays.add(array, budget.accountedBytes::addAndGet);
    countArray(array.length);
  }

  @Override
  public final void removeShared(byte[] array) {
    group.arrays.remove(array);
    countArray(-array.length);
    group.forgetLargest();
  }

  private synchronized void countArray(long bytes) {
    if (!closed) {
      arrayBytes += bytes;
      recount();
    }
  }

  @Override
  public final void enforce() {
    group.enforce();
  }

  @Override
  public final int window(int usualBytes) {
    return group.roomBytes() > 0 ? usualBytes : SHORT_WINDOW_BYTES;
  }

  @Override
  public final long budgetBytes() {
    return group.limitBytes;
  }

  @Override
  public final boolean isExhausted() {
    return markedAs != null || group.isOverrun();
  }

  @Override
  public final synchronized boolean isOverdrawn(long largestBytes, long otherBytes) {
    return otherBytes > group.limitBytes / 4 && group.excessBeside(largestBytes) + exemptBytes > 0;
  }

  private void count(long bytes) {
    group.usedBytes.addAndGet(bytes);
    budget.accountedBytes.addAndGet(bytes);
  }

  /** Brings the loop's list and the exempt bytes in line with this holder's state. */
  private void recount() {
    boolean holds = ownBytes() + sharedBytes() > 0;
    if (holds != listed) {
      listed = holds;
      if (holds) {
        progress.begin(Clock.now(), group.countedBytes() <= group.limitBytes / 2);
        budget.holders.add(this);
      } else {
        budget.holders.remove(this);
      }
    }
    mostGatheredBytes = Math.max(mostGatheredBytes, allGatheredBytes());
    long exempt = isExempt() ? ownBytes() + (long) (sharedBytes() * sharedPart) : 0;
    if (exempt != exemptBytes) {
      group.exemptBytes.addAndGet(exempt - exemptBytes);
      exemptBytes = exempt;
    }
    long marked = markedAs == null ? 0 : exempt;
    if (marked != markedBytes) {

      budget.markedBytes.addAndGet(marked - markedBytes);
      markedBytes = marked;
    }
  }

  private long ownBytes() {
    return socketBytes + bufferedBytes + gatheredBytes;
  }

  private long sharedBytes() {
    return socketSharedBytes + arrayBytes;
  }

  private long allGatheredBytes() {
    return socketGatheredBytes + gatheredBytes;
  }

  // Turns

  /** Any thread. */
  final void setPlace(Place next) {
    boolean waited;
    synchronized (this) {
      long now = Clock.now();
      waited = isWaiting();
      waitedNanos += waited ? now - placeNanos : 0;
      progress.excuse(now);
      place = next;
      placeNanos = now;
      mostGatheredBytes = 0;
      recount();
    }
    if (waited) {
      budget.loop.post(this::onWaitOver);
    }
  }

  /** Any thread. A fall by half is the end of a message, though the next may have begun. */
  private void leaveTurnsIfDone() {
    if (place != Place.NONE && hasLetGo()) {
      group.turns.leave(this);
    }
  }

  private synchronized boolean hasLetGo() {
    return allGatheredBytes() <= mostGatheredBytes / 2;
  }

  /** Any thread. */
  final boolean holdsUpOthers() {
    return place == Place.HAS_TURN && group.turns.waiting() > 0;
  }

  // Eviction

  /** Looks for progress that raised no event, and for room that has come free. */
  final void review() {
    refresh();
    if (awaits == Awaits.READER) {
      int before = unacknowledgedBytes;
      unacknowledgedBytes = Math.max(UNKNOWN, unacknowledgedBytes());
      if (unacknowledgedBytes != UNKNOWN && before > unacknowledgedBytes) {
        synchronized (this) {
          progress.onMoved(before - unacknowledgedBytes, Clock.now());
        }
      }
    }
    if (isWaiting() && hasRoomToGather()) {
      group.turns.leave(this);
    } else if (isWaiting()) {
      pauseTurnIfFull();
    }
  }

  private boolean isToBlame() {
    return awaits == Awaits.READER
        || (awaits == Awaits.SENDER && allGatheredBytes() > 0 && !isWaiting());
  }

  /** Any thread. */
  final synchronized Victims.Candidate asCandidate(long nowNanos) {
    if (!isToBlame()) {
      progress.excuse(nowNanos);
    }
    Standing standing =
        place != Place.NONE && nowNanos - placeNanos >= maxWaitNanos()
            ? Standing.STALLED
            : progress.standing(nowNanos, place == Place.HAS_TURN ? group.turns.waiting() : 0);
    return new Victims.Candidate(this, standing, progress.movedNanos(), ownBytes(), sharedBytes());
  }

  /** Any thread. */
  final boolean isExempt() {
    return markedAs != null || hasTurn();
  }

  /** Any thread. Counts its bytes as freed from now on. Returns false if they were already. */
  final synchronized boolean markForEviction(Standing standing, double part) {
    if (markedAs != null || !listed) {
      return false;
    }
    markedAs = standing;
    sharedPart = part;
    recount();
    return true;
  }

  /** Any thread, once it is marked. */
  final void evictSoon() {
    budget.loop.runOrPost(this::evictUnlessMoving);
  }

  private void evictUnlessMoving() {
    Standing marked = markedAs;
    review();
    Victims.Candidate now = asCandidate(Clock.now());
    long heldBytes = now.ownBytes() + now.sharedBytes();
    if (heldBytes == 0 || marked == null || now.standing().compareTo(marked) > 0) {
      unmark();
    } else if (!shed(this::afterShedding)) {
      evict();
    }
  }

  private void afterShedding() {
    unmark();
    enforce();
  }

  private synchronized void unmark() {
    markedAs = null;
    sharedPart = 0;
    recount();
  }

  @Override
  public final void evict() {
    if (hasEnded()) {
      return; // what it holds is freed in this turn, and the budget was not the cause
    }
    refresh();
    Victims.Candidate now = asCandidate(Clock.now());
    long heldBytes = now.ownBytes() + now.sharedBytes();
    IOException cause =
        new IOException(
            "%s %s when its loops ran short of bufferBudgetBytes (%d)"
                .formatted(
                    this,
                    heldBytes > 0 ? "held " + heldBytes + " bytes" : "was behind",
                    group.limitBytes));
    end(cause);
    budget.report(cause);
  }
}

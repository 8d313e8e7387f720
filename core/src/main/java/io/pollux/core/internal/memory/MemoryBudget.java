package io.pollux.core.internal.memory;

import io.pollux.core.internal.buffer.SharedArrays;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The heap that the connections of some loops may hold together. Every method is for any thread,
 * and none takes a lock while there is room.
 *
 * <p>As the budget fills, windows shrink and large messages take {@linkplain Turns turns}. Past it,
 * those who have stalled are ended. When it is passed by more than one large message there is no
 * time to find out who has stalled, and {@link Victims} guesses.
 */
public final class MemoryBudget {
  final long limitBytes;
  final AtomicLong usedBytes = new AtomicLong();

  /** The part of that which is about to be freed, or is held by those whose turn it is. */
  final AtomicLong exemptBytes = new AtomicLong();

  final SharedArrays arrays = new SharedArrays(usedBytes::addAndGet);
  final Turns turns = new Turns();
  final List<LoopBudget> loops = new CopyOnWriteArrayList<>();

  /** What the largest holder had at the last look. One message of any size must get through. */
  private volatile long largestBytes;

  public MemoryBudget(long limitBytes) {
    this.limitBytes = limitBytes;
  }

  /** The last quarter is left for replies, whose size nobody knows beforehand. */
  private long inputLimitBytes() {
    return limitBytes - limitBytes / 4;
  }

  long roomBytes() {
    return inputLimitBytes() - countedBytes();
  }

  long countedBytes() {
    return usedBytes.get() - exemptBytes.get();
  }

  /** Returns how much those who have stalled should give up now. */
  long wantedBytes() {
    return usedBytes.get() - (turns.waiting() > 0 ? limitBytes / 2 : limitBytes);
  }

  /** Returns whether memory is being taken much faster than the loops can free it. */
  boolean isOverrun() {
    long ceilingBytes = limitBytes + limitBytes / 2 + largestBytes;
    return usedBytes.get() > ceilingBytes
        && countedBytes() + loops.stream().mapToLong(it -> it.markedBytes.get()).sum()
            > ceilingBytes;
  }

  /** Returns false if the budget is exceeded, and ending holders was not enough. */
  boolean enforce() {
    if (usedBytes.get() <= limitBytes) {
      return true;
    }
    startSweeps();
    while (excessBytes() > 0) {
      List<Holder> victims = markForEviction();
      if (victims.isEmpty()) {
        return excessBytes() <= 0;
      }
      victims.forEach(Holder::evictSoon);
    }
    return true;
  }

  void startSweeps() {
    loops.forEach(LoopBudget::startSweeps);
  }

  /** The largest holder may have left, so the next excess is measured afresh. */
  void forgetLargest() {
    largestBytes = 0;
  }

  private long excessBytes() {
    return excessBeside(largestBytes);
  }

  long excessBeside(long messageBytes) {
    return countedBytes() - Math.max(limitBytes, messageBytes + inputLimitBytes());
  }

  /** Returns whether large replies have filled it, so that one more request would be too much. */
  boolean isFullOfReplies() {
    long counted = countedBytes();
    return counted > limitBytes && counted - largestBytes > limitBytes / 2;
  }

  private synchronized List<Holder> markForEviction() {
    List<Holder> holders = new ArrayList<>();
    loops.forEach(loop -> holders.addAll(loop.holders));
    Victims victims = new Victims(holders, usedBytes.get());
    largestBytes = victims.largestBytes();
    // Some slack, or each newcomer of a crowd would cost a look at all the others.
    List<Holder> chosen = victims.markForEviction(excessBytes(), limitBytes / 32);
    largestBytes = victims.largestBytes();
    return chosen;
  }
}

package io.pollux.core.internal.memory;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.pollux.core.internal.buffer.ChunkPool;
import io.pollux.core.internal.poller.Alarm;
import io.pollux.core.internal.poller.Clock;
import io.pollux.core.internal.poller.Loop;
import io.pollux.core.internal.poller.Throttle;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** One loop's part of a {@link MemoryBudget}: its chunks, and its connections that hold bytes. */
public final class LoopBudget {
  private static final long SWEEP_NANOS = MILLISECONDS.toNanos(200);
  private static final int PUBLISH_BYTES_MAX = 64 * 1024;

  /** What a connection may read at once when memory is short, before it has to wait its turn. */
  private static final int SHORT_READ_BYTES = 8 * 1024;

  public final ChunkPool pool;

  final Loop loop;
  final MemoryBudget group;
  final Set<Holder> holders = ConcurrentHashMap.newKeySet();

  /** What the holders keep outside the pool. */
  final AtomicLong accountedBytes = new AtomicLong();

  /** What its marked holders keep until their handlers have heard of their end. */
  final AtomicLong markedBytes = new AtomicLong();

  private final Alarm sweep = Alarm.of(this::sweep);
  private final AtomicBoolean sweeping = new AtomicBoolean();
  private final Throttle reports = new Throttle();
  private final long publishStepBytes;
  private long publishedBytes;

  public LoopBudget(Loop loop, MemoryBudget group) {
    this.loop = loop;
    this.group = group;
    pool = new ChunkPool(group.arrays);
    publishStepBytes = Math.min(PUBLISH_BYTES_MAX, group.limitBytes / 256);
    group.loops.add(this);
  }

  public long limitBytes() {
    return group.limitBytes;
  }

  /** Any thread, though others may see it late. */
  public long usedBytes() {
    return pool.usedBytes() + accountedBytes.get();
  }

  /** Ends holders if the budget is exceeded. Returns false if that was not enough. */
  public boolean enforce() {
    publish();
    return group.enforce();
  }

  /** In steps, so that small messages write nothing that the loops share. */
  void publish() {
    long change = pool.unsharedBytes() - publishedBytes;
    if (Math.abs(change) > publishStepBytes) {
      publishedBytes += change;
      group.usedBytes.addAndGet(change);
    }
  }

  public int readBytes(int usualBytes) {
    return group.roomBytes() > 0 ? usualBytes : SHORT_READ_BYTES;
  }

  /** Returns whether new input should wait for the close phase, which frees much memory. */
  public boolean awaitsCloses() {
    return markedBytes.get() > group.limitBytes / 8;
  }

  /** The error handler is the user's, and an eviction may come inside any callback. */
  void report(IOException eviction) {
    if (reports.allows()) {
      loop.closes.add(
          () -> loop.report("memory is short, so connections are being ended", eviction));
    }
  }

  /** Any thread. They go on for as long as they have something to find out. */
  void startSweeps() {
    if (!sweeping.get() && !holders.isEmpty() && sweeping.compareAndSet(false, true)) {
      loop.runOrPost(() -> loop.timers.set(sweep, Clock.now() + SWEEP_NANOS));
    }
  }

  private void sweep() {
    sweeping.set(false);
    holders.forEach(Holder::review);
    publish();
    group.forgetLargest();
    if (group.wantedBytes() > 0 || group.turns.waiting() > 0) {
      // Other loops' holders count too, or the smallest of this one would pass for large.
      long share = Math.min(group.usedBytes.get(), Math.max(usedBytes(), group.limitBytes / 8));
      new Victims(holders, share).markStalled(group.wantedBytes()).forEach(Holder::evictSoon);
      group.enforce();
      startSweeps();
    }
  }
}

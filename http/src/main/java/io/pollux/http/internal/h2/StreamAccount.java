package io.pollux.http.internal.h2;

import io.pollux.core.internal.control.MemoryAccount;
import java.util.concurrent.atomic.AtomicLong;

/** One stream's part of what its connection holds. Ending it for memory spares its neighbours. */
final class StreamAccount implements MemoryAccount {
  private final Http2Stream<?> stream;
  private final StreamMemory memory;
  private final MemoryAccount whole;
  private final AtomicLong otherBytes = new AtomicLong();
  private final AtomicLong gatheredBytes = new AtomicLong();
  private volatile boolean awaited;

  StreamAccount(Http2Stream<?> stream, StreamMemory memory, MemoryAccount whole) {
    this.stream = stream;
    this.memory = memory;
    this.whole = whole;
  }

  long heldBytes() {
    return otherBytes.get() + gatheredBytes.get();
  }

  long gatheredBytes() {
    return gatheredBytes.get();
  }

  boolean isAwaited() {
    return awaited;
  }

  @Override
  public void addBuffered(long bytes) {
    otherBytes.addAndGet(bytes);
    whole.addBuffered(bytes);
  }

  @Override
  public void addGathered(long bytes) {
    gatheredBytes.addAndGet(bytes);
    whole.addGathered(bytes);
    if (bytes < 0) {
      memory.onReleased();
    }
  }

  @Override
  public void setAwaited(boolean isAwaited) {
    awaited = isAwaited;
    whole.setAwaited(memory.countAwaited(isAwaited ? 1 : -1) > 0);
  }

  @Override
  public void addShared(byte[] array) {
    otherBytes.addAndGet(array.length);
    whole.addShared(array);
  }

  @Override
  public void removeShared(byte[] array) {
    otherBytes.addAndGet(-array.length);
    whole.removeShared(array);
  }

  @Override
  public void enforce() {
    whole.enforce();
    if (whole.window(Integer.MAX_VALUE) < Integer.MAX_VALUE) {
      memory.reviewSoon();
    }
  }

  @Override
  public int window(int usualBytes) {
    return whole.window(usualBytes);
  }

  @Override
  public long budgetBytes() {
    return whole.budgetBytes();
  }

  @Override
  public boolean isExhausted() {
    return whole.isExhausted();
  }

  @Override
  public boolean hasRoomToGather() {
    return whole.hasRoomToGather();
  }

  @Override
  public boolean isOverdrawn(long largestBytes, long besideBytes) {
    return whole.isOverdrawn(largestBytes, besideBytes);
  }

  @Override
  public void evict() {
    stream.onEvicted();
  }
}

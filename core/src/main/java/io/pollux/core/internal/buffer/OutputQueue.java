package io.pollux.core.internal.buffer;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Bytes waiting to be sent, oldest first. They are either a list of chunks or one part of a
 * borrowed {@link Slot}. An empty queue holds no buffer.
 */
public final class OutputQueue {
  /** A shared array shorter than this costs more to track than to copy. */
  private static final int SHARED_BYTES_MIN = 1024;

  private final ChunkPool pool;
  private @Nullable Chunk head;
  private @Nullable Chunk tail;
  private @Nullable Slot borrowed;
  private long size;

  public OutputQueue(ChunkPool pool) {
    this.pool = pool;
  }

  public long size() {
    return size;
  }

  /** Copies the bytes. */
  public void append(byte[] source, int offset, int length) {
    while (length > 0) {
      Chunk chunk = tailWithRoom(length);
      int count = Math.min(length, chunk.room());
      System.arraycopy(source, offset, chunk.bytes, chunk.end, count);
      grow(chunk, count);
      offset += count;
      length -= count;
    }
  }

  /** Moves bytes out of a window of this queue's loop, borrowing its slot where it can. */
  public void append(Window source, int length) {
    Slot slot = source.lendableSlot();
    if (size == 0 && length > 0 && slot != null) {
      slot.borrower = this;
      slot.lentStart = source.start;
      borrowed = slot;
      size = length;
      source.start += length;
      return;
    }
    while (length > 0) {
      Chunk chunk = tailWithRoom(length);
      int count = Math.min(length, chunk.room());
      source.read(chunk.bytes, chunk.end, count);
      grow(chunk, count);
      length -= count;
    }
  }

  /** Queues an array that will never change, without copying it. */
  public void appendShared(byte[] bytes) {
    if (bytes.length < SHARED_BYTES_MIN) {
      append(bytes, 0, bytes.length);
      return;
    }
    copyBorrowed();
    link(pool.share(bytes));
    size += bytes.length;
  }

  /** Returns where the whole queue lies in native memory, or 0 if it is on the heap. */
  public long nativeAddress() {
    return borrowed == null ? 0 : borrowed.address() + borrowed.lentStart;
  }

  /**
   * Copies the first {@code length} bytes to {@code target} at {@code offset}; they stay queued.
   */
  public void peek(ByteBuffer target, int offset, int length) {
    copyBorrowed();
    for (Chunk chunk = head; chunk != null && length > 0; chunk = chunk.next) {
      int count = Math.min(length, chunk.size());
      target.put(offset, chunk.bytes, chunk.start, count);
      offset += count;
      length -= count;
    }
  }

  /** Drops the first {@code length} bytes. */
  public void skip(long length) {
    size -= length;
    if (borrowed != null) {
      borrowed.lentStart += (int) length;
      if (size == 0) {
        borrowed.borrower = null;
        borrowed = null;
      }
      return;
    }
    for (Chunk chunk = head; chunk != null; chunk = head) {
      if (length < chunk.size()) {
        chunk.start += (int) length;
        return;
      }
      length -= chunk.size();
      head = chunk.next;
      pool.release(chunk);
    }
    tail = null;
  }

  public void clear() {
    skip(size);
  }

  /** Gives a borrowed slot back, keeping a copy of its bytes. */
  void copyBorrowed() {
    Slot slot = borrowed;
    if (slot != null) {
      Chunk chunk = pool.take((int) size);
      slot.copyTo(slot.lentStart, chunk.bytes, 0, (int) size);
      chunk.end = (int) size;
      link(chunk);
      slot.borrower = null;
      borrowed = null;
    }
  }

  private Chunk tailWithRoom(int wanted) {
    copyBorrowed();
    Chunk chunk = tail;
    if (chunk == null || chunk.room() == 0) {
      // Chunks double, so a small reply takes a small one and a stream takes few.
      int doubled = chunk == null || chunk.shared ? 0 : 2 * chunk.bytes.length;
      chunk = pool.take(Math.min(Math.max(wanted, doubled), ChunkPool.POOLED_BYTES_MAX));
      link(chunk);
    }
    return chunk;
  }

  private void grow(Chunk chunk, int count) {
    chunk.end += count;
    size += count;
  }

  private void link(Chunk chunk) {
    if (tail == null) {
      head = chunk;
    } else {
      tail.next = chunk;
    }
    tail = chunk;
  }
}

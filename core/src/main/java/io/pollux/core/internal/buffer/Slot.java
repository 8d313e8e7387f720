package io.pollux.core.internal.buffer;

import io.pollux.core.internal.sys.IoBuffer;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The memory that one {@code recv} fills. Part of it can be lent to a queue, so that bytes which
 * are only passed on are sent from where they arrived, without a copy.
 */
public final class Slot {
  public static final int BYTES = 64 * 1024;

  public final IoBuffer memory;
  public final int offset;

  @Nullable ByteQueue borrower;
  int lentStart;

  public Slot(IoBuffer memory, int offset) {
    this.memory = memory;
    this.offset = offset;
  }

  /** Makes the borrower, if any, copy what it has not sent. The slot can then be filled again. */
  public void reclaim() {
    if (borrower != null) {
      borrower.copyBorrowed();
    }
  }

  void copyTo(int from, ByteBuffer target, int targetOffset, int length) {
    target.put(targetOffset, memory.bytes(), offset + from, length);
  }

  void copyTo(int from, byte[] target, int targetOffset, int length) {
    memory.bytes().get(offset + from, target, targetOffset, length);
  }
}

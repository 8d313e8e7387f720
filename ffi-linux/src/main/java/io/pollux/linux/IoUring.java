package io.pollux.linux;

import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A small io_uring(7), used only to make many non-blocking socket calls at the price of one.
 *
 * <p>Every entry carries {@code MSG_DONTWAIT}, so it completes inside {@link #submit} and nothing
 * stays in flight. One thread uses the ring at a time.
 */
public final class IoUring implements AutoCloseable {
  // <linux/io_uring.h>
  static final int IORING_SETUP_SUBMIT_ALL = 1 << 7;
  static final int IORING_ENTER_GETEVENTS = 1;
  static final int IORING_OFF_SQES = 0x10000000;
  static final int IORING_OP_SEND = 26;
  static final int IORING_OP_RECV = 27;

  /** Offsets in {@code struct io_uring_params}. */
  static final class Params {
    static final int BYTES = 120;
    static final int SQ_ENTRIES = 0;
    static final int CQ_ENTRIES = 4;
    static final int FLAGS = 8;
    static final int SQ_OFF_TAIL = 44;
    static final int SQ_OFF_ARRAY = 64;
    static final int CQ_OFF_HEAD = 80;
    static final int CQ_OFF_TAIL = 84;
    static final int CQ_OFF_CQES = 100;

    private Params() {}
  }

  /** Offsets in {@code struct io_uring_sqe}. The fields not named here stay zero. */
  static final class Sqe {
    static final int BYTES = 64;
    static final int OPCODE = 0;
    static final int FD = 4;
    static final int ADDR = 16;
    static final int LEN = 24;
    static final int MSG_FLAGS = 28;
    static final int USER_DATA = 32;

    private Sqe() {}
  }

  /** Offsets in {@code struct io_uring_cqe}. */
  static final class Cqe {
    static final int BYTES = 16;
    static final int USER_DATA = 0;
    static final int RES = 8;

    private Cqe() {}
  }

  private final int fd;
  private final NativeBuffer rings;
  private final NativeBuffer entries;
  private final int submissionMask;
  private final int completionMask;
  private final int submissionTailOffset;
  private final int completionHeadOffset;
  private final int completionTailOffset;
  private final int completionsOffset;
  private int submittedCount;
  private int preparedCount;

  /** Sets up a ring that takes {@code capacity} entries a submit. Needs Linux 5.18. */
  public IoUring(int capacity) throws IOException {
    ByteBuffer params = ByteBuffer.allocate(Params.BYTES).order(ByteOrder.nativeOrder());
    params.putInt(Params.FLAGS, IORING_SETUP_SUBMIT_ALL);
    try (Scratch scratch = Scratch.borrow()) {
      scratch.bytes.put(0, params, 0, Params.BYTES);
      fd = Errno.check(Syscall.IO_URING_SETUP.call(capacity, scratch.address), "io_uring_setup");
      params.put(0, scratch.bytes, 0, Params.BYTES);
    }

    int submissionSlots = params.getInt(Params.SQ_ENTRIES);
    int completionSlots = params.getInt(Params.CQ_ENTRIES);
    int indexArrayOffset = params.getInt(Params.SQ_OFF_ARRAY);
    submissionMask = submissionSlots - 1;
    completionMask = completionSlots - 1;
    submissionTailOffset = params.getInt(Params.SQ_OFF_TAIL);
    completionHeadOffset = params.getInt(Params.CQ_OFF_HEAD);
    completionTailOffset = params.getInt(Params.CQ_OFF_TAIL);
    completionsOffset = params.getInt(Params.CQ_OFF_CQES);

    NativeBuffer mapped = null;
    try {
      // Every kernel that has SUBMIT_ALL keeps both rings in one mapping.
      int ringBytes =
          Math.max(
              indexArrayOffset + submissionSlots * Integer.BYTES,
              completionsOffset + completionSlots * Cqe.BYTES);
      mapped = NativeBuffer.mapShared(fd, 0, ringBytes);
      entries = NativeBuffer.mapShared(fd, IORING_OFF_SQES, submissionSlots * Sqe.BYTES);
    } catch (IOException e) {
      if (mapped != null) {
        mapped.close();
      }
      Descriptors.close(fd);
      throw e;
    }
    rings = mapped;
    for (int slot = 0; slot < submissionSlots; slot++) {
      rings.bytes().putInt(indexArrayOffset + slot * Integer.BYTES, slot);
    }
  }

  /** Adds a {@link Sockets#receive} to the next submit. */
  public void prepareReceive(int socket, long address, int capacity) {
    prepare(IORING_OP_RECV, socket, address, capacity, Sockets.MSG_DONTWAIT);
  }

  /** Adds a {@link Sockets#send} to the next submit. */
  public void prepareSend(int socket, long address, int length) {
    prepare(IORING_OP_SEND, socket, address, length, Sockets.MSG_DONTWAIT | Sockets.MSG_NOSIGNAL);
  }

  private void prepare(int opcode, int socket, long address, int length, int flags) {
    if (preparedCount > submissionMask) {
      throw new IllegalStateException("the ring is full");
    }
    int at = ((submittedCount + preparedCount) & submissionMask) * Sqe.BYTES;
    entries
        .bytes()
        .put(at + Sqe.OPCODE, (byte) opcode)
        .putInt(at + Sqe.FD, socket)
        .putLong(at + Sqe.ADDR, address)
        .putInt(at + Sqe.LEN, length)
        .putInt(at + Sqe.MSG_FLAGS, flags)
        .putLong(at + Sqe.USER_DATA, preparedCount++);
  }

  /**
   * Runs the prepared entries and stores the result of the n-th in {@code results[n]}. Returns how
   * many ran. The kernel may take only the first few, or none; the rest are withdrawn.
   */
  public int submit(int[] results) {
    publishSubmissionTail(submittedCount + preparedCount);
    int taken = Math.max(0, Syscall.IO_URING_ENTER.call(fd, preparedCount, 0, 0));
    submittedCount += taken;
    preparedCount = 0;
    publishSubmissionTail(submittedCount);

    // The caller reuses its buffers next, so no entry may outlive this method.
    for (int missing = taken - reap(results); missing > 0; missing -= reap(results)) {
      int result = Syscall.IO_URING_ENTER.call(fd, 0, missing, IORING_ENTER_GETEVENTS);
      if (result < 0 && result != -Errno.EINTR) {
        throw new AssertionError("io_uring_enter: " + Errno.describe(-result));
      }
    }
    return taken;
  }

  private void publishSubmissionTail(int tail) {
    VarHandle.releaseFence();
    rings.bytes().putInt(submissionTailOffset, tail);
  }

  private int reap(int[] results) {
    ByteBuffer ring = rings.bytes();
    int head = ring.getInt(completionHeadOffset);
    int count = ring.getInt(completionTailOffset) - head;
    VarHandle.acquireFence();
    for (int i = 0; i < count; i++) {
      int at = completionsOffset + ((head + i) & completionMask) * Cqe.BYTES;
      results[(int) ring.getLong(at + Cqe.USER_DATA)] = ring.getInt(at + Cqe.RES);
    }
    VarHandle.releaseFence();
    ring.putInt(completionHeadOffset, head + count);
    return count;
  }

  @Override
  public void close() {
    entries.close();
    rings.close();
    Descriptors.close(fd);
  }
}

package io.pollux.linux;

import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout.PathElement;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A thread's native memory for errno and for the small structs that calls pass by pointer. It
 * belongs to the thread, not to a loop, because an embedded loop's thread can change.
 */
final class Scratch {
  private static final int ARGUMENT_BYTES = 256;
  private static final StructLayout CALL_STATE = Linker.Option.captureStateLayout();
  private static final int ERRNO_OFFSET =
      (int) CALL_STATE.byteOffset(PathElement.groupElement("errno"));
  private static final ThreadLocal<Scratch> PER_THREAD = ThreadLocal.withInitial(Scratch::new);

  final MemorySegment callState;
  final ByteBuffer bytes;
  final long address;

  private Scratch() {
    MemorySegment memory = Arena.ofAuto().allocate(ARGUMENT_BYTES + CALL_STATE.byteSize(), 8);
    callState = memory.asSlice(ARGUMENT_BYTES);
    bytes = memory.asByteBuffer().order(ByteOrder.nativeOrder());
    address = memory.address();
  }

  static Scratch ofThisThread() {
    return PER_THREAD.get();
  }

  int errno() {
    return bytes.getInt(ARGUMENT_BYTES + ERRNO_OFFSET);
  }
}

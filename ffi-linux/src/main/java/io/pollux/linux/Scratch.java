package io.pollux.linux;

import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout.PathElement;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Native memory for errno and for the small structs that calls pass by pointer.
 *
 * <p>Threads borrow it and keep none, so there are only as many as were ever in use at once.
 * Borrowing nests: a thread that holds one around many calls spares each of them the shared list.
 */
public final class Scratch implements AutoCloseable {
  private static final int ARGUMENT_BYTES = 256;
  private static final int CACHE_LINE_BYTES = 64;
  private static final StructLayout CALL_STATE = Linker.Option.captureStateLayout();
  private static final int ERRNO_OFFSET =
      (int) CALL_STATE.byteOffset(PathElement.groupElement("errno"));
  private static final ThreadLocal<@Nullable Scratch> HELD = new ThreadLocal<>();

  /** The head of a list, guarded by the class. */
  private static @Nullable Scratch free;

  final MemorySegment callState;
  final ByteBuffer bytes;
  final long address;

  /** The same memory for inner borrowers, whose close does nothing. Null in that view itself. */
  private final @Nullable Scratch inner;

  private @Nullable Scratch nextFree;

  private Scratch(MemorySegment memory, @Nullable Scratch inner) {
    this.inner = inner;
    callState = memory.asSlice(ARGUMENT_BYTES);
    bytes = memory.asByteBuffer().order(ByteOrder.nativeOrder());
    address = memory.address();
  }

  /** Returns memory that is this thread's until it closes the result. */
  public static Scratch borrow() {
    Scratch held = HELD.get();
    if (held != null) {
      return held;
    }
    Scratch outermost = take();
    HELD.set(outermost.inner);
    return outermost;
  }

  private static synchronized Scratch take() {
    Scratch taken = free;
    if (taken != null) {
      free = taken.nextFree;
      return taken;
    }
    // Unlike an automatic arena, the global one does not count against MaxDirectMemorySize.
    MemorySegment memory =
        Arena.global().allocate(ARGUMENT_BYTES + CACHE_LINE_BYTES, CACHE_LINE_BYTES);
    return new Scratch(memory, new Scratch(memory, null));
  }

  private static synchronized void giveBack(Scratch scratch) {
    scratch.nextFree = free;
    free = scratch;
  }

  /** Returns where there are 256 bytes for arguments and results. */
  public long address() {
    return address;
  }

  int errno() {
    return bytes.getInt(ARGUMENT_BYTES + ERRNO_OFFSET);
  }

  @Override
  public void close() {
    if (inner != null) {
      HELD.set(null);
      giveBack(this);
    }
  }
}

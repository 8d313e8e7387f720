package io.pollux.linux;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Mapped memory with one owner, who must not touch it after {@link #close}.
 *
 * <p>It uses no arena: a confined one cannot follow a loop to another thread, and closing a shared
 * one stops every thread. Pages cost nothing until they are first touched.
 */
public final class NativeBuffer implements AutoCloseable {
  // <sys/mman.h>
  static final int PROT_READ = 0x1;
  static final int PROT_WRITE = 0x2;
  static final int MAP_SHARED = 0x01;
  static final int MAP_PRIVATE = 0x02;
  static final int MAP_ANONYMOUS = 0x20;

  private static final AtomicLong MAPPED_BYTES = new AtomicLong();

  private final long address;
  private final ByteBuffer bytes;
  private boolean closed;

  @SuppressWarnings("restricted")
  private NativeBuffer(int size, int flags, int fd, long offset) throws IOException {
    address = Syscall.MMAP.callForLong(0, size, PROT_READ | PROT_WRITE, flags, fd, offset);
    if (address < 0) {
      throw Errno.exception((int) -address, "mmap");
    }
    MemorySegment segment = MemorySegment.ofAddress(address).reinterpret(size);
    bytes = segment.asByteBuffer().order(ByteOrder.nativeOrder());
    MAPPED_BYTES.addAndGet(size);
  }

  /** Returns {@code size} zeroed bytes. */
  public static NativeBuffer allocate(int size) throws IOException {
    return new NativeBuffer(size, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  }

  static NativeBuffer mapShared(int fd, long offset, int size) throws IOException {
    return new NativeBuffer(size, MAP_SHARED, fd, offset);
  }

  /** Any thread. Returns the size of all open buffers in this process. */
  public static long mappedBytes() {
    return MAPPED_BYTES.get();
  }

  public long address() {
    return address;
  }

  /** Returns the memory, in native byte order. Use its absolute methods only. */
  public ByteBuffer bytes() {
    return bytes;
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      int size = bytes.capacity();
      bytes.limit(0); // turns a late access into an exception
      Syscall.MUNMAP.call(address, size);
      MAPPED_BYTES.addAndGet(-size);
    }
  }
}

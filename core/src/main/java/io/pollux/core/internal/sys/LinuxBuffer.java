package io.pollux.core.internal.sys;

import io.pollux.linux.NativeBuffer;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Mapped memory. Only this package sees its address. */
final class LinuxBuffer implements IoBuffer {
  private final NativeBuffer mapping;
  private final ByteBuffer bytes;
  private final long address;

  LinuxBuffer(int size) throws IOException {
    mapping = NativeBuffer.allocate(size);
    bytes = mapping.bytes();
    address = mapping.address();
  }

  static long address(IoBuffer memory, int offset) {
    return ((LinuxBuffer) memory).address + offset;
  }

  @Override
  public ByteBuffer bytes() {
    return bytes;
  }

  @Override
  public void close() {
    mapping.close();
  }
}

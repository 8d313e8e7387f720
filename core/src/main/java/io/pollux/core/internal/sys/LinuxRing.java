package io.pollux.core.internal.sys;

import io.pollux.linux.IoUring;
import java.io.IOException;

/** Linux's io_uring. */
final class LinuxRing implements CallRing {
  private final IoUring ring;

  LinuxRing(int capacity) throws IOException {
    ring = new IoUring(capacity);
  }

  @Override
  public void prepareReceive(int fd, IoBuffer memory, int offset, int capacity) {
    ring.prepareReceive(fd, LinuxBuffer.address(memory, offset), capacity);
  }

  @Override
  public void prepareSend(int fd, IoBuffer memory, int offset, int length) {
    ring.prepareSend(fd, LinuxBuffer.address(memory, offset), length);
  }

  @Override
  public int submit(int[] results) {
    return ring.submit(results);
  }

  @Override
  public void close() {
    ring.close();
  }
}

package io.pollux.core.internal.sys;

import io.pollux.linux.KernelPipe;
import java.io.IOException;

/** Linux's splice and tee. */
final class LinuxSplicePipe implements SplicePipe {
  private final KernelPipe pipe;

  LinuxSplicePipe(int capacityBytes) throws IOException {
    pipe = new KernelPipe(capacityBytes);
  }

  @Override
  public int fillFrom(int fd, int length) {
    return pipe.fillFrom(fd, length);
  }

  @Override
  public int drainTo(int fd, int length) {
    return pipe.drainTo(fd, length);
  }

  @Override
  public int copyFrom(int pipeFd, int length) {
    return pipe.copyFrom(pipeFd, length);
  }

  @Override
  public int read(IoBuffer memory, int offset, int capacity) {
    return pipe.read(LinuxBuffer.address(memory, offset), capacity);
  }

  @Override
  public void close() {
    pipe.close();
  }
}

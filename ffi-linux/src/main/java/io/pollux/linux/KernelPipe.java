package io.pollux.linux;

import java.io.IOException;

/** A pipe(7) through which splice(2) moves bytes between sockets by reference. */
public final class KernelPipe implements AutoCloseable {
  // <fcntl.h>
  static final int SPLICE_F_NONBLOCK = 2;
  static final int F_SETPIPE_SZ = 1031;

  private final int readFd;
  private final int writeFd;

  /** Asks for room for {@code capacityBytes}, and makes do with less past the user's limit. */
  public KernelPipe(int capacityBytes) throws IOException {
    int[] ends = new int[2];
    Errno.check(Descriptors.pipe(ends), "pipe2");
    readFd = ends[0];
    writeFd = ends[1];
    Syscall.FCNTL.call(writeFd, F_SETPIPE_SZ, capacityBytes);
  }

  /** Returns the bytes moved in, or 0 at the end of the socket's stream. */
  public int fillFrom(int socketFd, int length) {
    return Syscall.SPLICE.call(socketFd, 0, writeFd, 0, length, SPLICE_F_NONBLOCK);
  }

  /** Returns the bytes moved out. Like sendfile, it can raise SIGPIPE, which the JVM ignores. */
  public int drainTo(int socketFd, int length) {
    return Syscall.SPLICE.call(readFd, 0, socketFd, 0, length, SPLICE_F_NONBLOCK);
  }

  /**
   * tee(2), which takes nothing from the other pipe. Returns the bytes copied in; if there are
   * none, -EAGAIN while that pipe has a writer, and else 0.
   */
  public int copyFrom(int pipeFd, int length) {
    return Syscall.TEE.call(pipeFd, writeFd, length, SPLICE_F_NONBLOCK, 0, 0);
  }

  public int read(long address, int capacity) {
    return Syscall.READ.call(readFd, address, capacity);
  }

  @Override
  public void close() {
    Descriptors.close(readFd);
    Descriptors.close(writeFd);
  }
}

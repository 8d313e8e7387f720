package io.pollux.core.internal.sys;

/** A pipe through which bytes move between descriptors without leaving the kernel. */
public interface SplicePipe extends AutoCloseable {

  /** Returns the bytes moved in, or 0 at the end of the source's stream. */
  int fillFrom(int fd, int length);

  /** Returns the bytes moved out. */
  int drainTo(int fd, int length);

  /**
   * Copies from another pipe, and takes nothing from it. If that is empty it gives -EAGAIN while
   * that has a writer, and else 0.
   */
  int copyFrom(int pipeFd, int length);

  int read(IoBuffer memory, int offset, int capacity);

  @Override
  void close();
}

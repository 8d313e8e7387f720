package io.pollux.core.internal.sys;

/** A queue of socket calls that enter the kernel together. */
public interface CallRing {

  void prepareReceive(int fd, IoBuffer memory, int offset, int capacity);

  void prepareSend(int fd, IoBuffer memory, int offset, int length);

  /** Runs the prepared calls from the first, stores their results, and returns how many ran. */
  int submit(int[] results);

  void close();
}

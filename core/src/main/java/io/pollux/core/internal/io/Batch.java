package io.pollux.core.internal.io;

import io.pollux.core.internal.sys.IoBuffer;

/** A batch of receives or of sends, each on a different socket, with their results. */
public final class Batch {
  /** Larger batches measured no faster. */
  public static final int CAPACITY = 32;

  public final int[] fds = new int[CAPACITY];
  public final IoBuffer[] memories = new IoBuffer[CAPACITY];
  public final int[] offsets = new int[CAPACITY];
  public final int[] lengths = new int[CAPACITY];

  /** For each entry, the bytes moved or the negated errno. */
  public final int[] results = new int[CAPACITY];

  public int size;

  public void add(int fd, IoBuffer memory, int offset, int length) {
    fds[size] = fd;
    memories[size] = memory;
    offsets[size] = offset;
    lengths[size++] = length;
  }
}

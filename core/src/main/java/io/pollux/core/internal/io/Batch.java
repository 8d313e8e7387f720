package io.pollux.core.internal.io;

/** Some receives, or some sends, each on a different socket, and what came of each. */
public final class Batch {
  /** Larger batches measured no faster. */
  public static final int CAPACITY = 32;

  public final int[] fds = new int[CAPACITY];
  public final long[] addresses = new long[CAPACITY];
  public final int[] lengths = new int[CAPACITY];

  /** For each entry, the bytes moved or the negated errno. */
  public final int[] results = new int[CAPACITY];

  public int size;

  public void add(int fd, long address, int length) {
    fds[size] = fd;
    addresses[size] = address;
    lengths[size++] = length;
  }
}

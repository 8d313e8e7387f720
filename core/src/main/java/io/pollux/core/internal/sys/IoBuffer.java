package io.pollux.core.internal.sys;

import java.nio.ByteBuffer;

/** Memory that the system reads and fills. Its one owner must not touch it after {@link #close}. */
public interface IoBuffer extends AutoCloseable {

  /** Returns the memory. Use its absolute methods only. */
  ByteBuffer bytes();

  @Override
  void close();
}

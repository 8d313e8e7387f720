package io.pollux.core.internal.sys;

import org.jspecify.annotations.Nullable;

/**
 * The datagrams of one receive or send on an IP socket. Addresses are read into the caller's
 * arrays, so that a datagram costs no allocation.
 */
public interface MessageBatch {

  void prepareReceive(int index, int offset, int capacity);

  /** With no peer the socket must be connected. With no source the system chooses one. */
  void prepareSend(
      int index, int offset, int length, byte @Nullable [] peer, byte @Nullable [] source);

  /**
   * Changes a prepared send to these bytes, as datagrams of {@code segmentBytes} and a last that
   * may be shorter; with zero, as one.
   */
  void reshape(int index, int offset, int length, int segmentBytes);

  int preparedOffset(int index);

  int preparedLength(int index);

  /** Returns how many entries were filled, from the first. Each must then be prepared again. */
  int receive(int fd);

  /** Returns how many entries were sent, or the error of the first. */
  int send(int fd, int first, int count);

  /** Returns the bytes that an entry has received. */
  int length(int index);

  /** Returns the size of the datagrams that were joined into an entry, or 0 if it is one. */
  int segmentBytes(int index);

  /** Fills an array of {@link SockAddr#IN6_BYTES}. Returns false if the entry names no peer. */
  boolean readPeer(int index, byte[] address);

  /** Fills in where a datagram was sent, or where a reply leaves from. Returns false if unknown. */
  boolean readLocal(int index, byte[] address, boolean forReply);

  void close();
}

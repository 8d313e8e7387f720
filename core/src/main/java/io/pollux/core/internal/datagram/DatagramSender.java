package io.pollux.core.internal.datagram;

import io.pollux.core.internal.poller.Loop;
import io.pollux.linux.Errno;
import io.pollux.linux.Messages;
import io.pollux.linux.NativeBuffer;
import io.pollux.linux.SockAddr;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Gathers one socket's outgoing datagrams until the next flush. What the kernel refuses is lost.
 */
final class DatagramSender {
  /** No IP version takes more; the kernel knows each one's own limit. */
  static final int DATAGRAM_BYTES_MAX = 65535;

  private static final int CAPACITY = 64;
  private static final int STAGING_BYTES = 256 * 1024;

  private final Loop loop;
  private final Messages messages;
  private final NativeBuffer staging;
  private final Runnable flushJob = this::flushRequested;
  private @Nullable DatagramPort socket;
  private boolean flushRequested;
  private int count;
  private int stagedBytes;

  DatagramSender(Loop loop) throws IOException {
    this.loop = loop;
    messages = new Messages(CAPACITY);
    loop.onTermination(messages::close);
    staging = loop.allocate(STAGING_BYTES);
  }

  /** Copies all its arguments. Returns false if the datagram is too large. Runs no callback. */
  boolean add(
      DatagramPort from,
      byte[] bytes,
      int offset,
      int length,
      byte @Nullable [] peer,
      byte @Nullable [] source) {
    if (length > DATAGRAM_BYTES_MAX) {
      from.drop(Errno.exception(Errno.EMSGSIZE, describe(from, length, peer)));
      return false;
    }
    if (!from.equals(socket) || count == CAPACITY || stagedBytes + length > STAGING_BYTES) {
      flush();
      socket = from;
    }
    staging.bytes().put(stagedBytes, bytes, offset, length);
    messages.prepareSend(count++, staging.address() + stagedBytes, length, peer, source);
    stagedBytes += length;
    if (!flushRequested) {
      flushRequested = true;
      loop.flushes.add(flushJob);
    }
    return true;
  }

  private void flushRequested() {
    flushRequested = false;
    flush();
  }

  /** Runs no callback. */
  void flush() {
    DatagramPort from = socket;
    for (int next = 0; from != null && next < count; ) {
      int result = messages.send(from.fd, next, count - next);
      if (result > 0) {
        next += result;
      } else if (result == -Errno.EAGAIN || result == -Errno.ENOBUFS) {
        from.countDropped(count - next);
        next = count;
      } else {
        onFailed(from, next++, -result);
      }
    }
    socket = null;
    count = 0;
    stagedBytes = 0;
  }

  /**
   * A connected socket fails one send with the news of an earlier one. Trying again tells which.
   */
  private void onFailed(DatagramPort from, int index, int errno) {
    if (from.isConnected() && messages.send(from.fd, index, 1) > 0) {
      from.report(Errno.exception(errno, "an earlier send on " + from));
    } else {
      byte[] peer = new byte[SockAddr.IN6_BYTES];
      boolean named = messages.readPeer(index, peer);
      from.drop(
          Errno.exception(
              errno, describe(from, messages.preparedLength(index), named ? peer : null)));
    }
  }

  private static String describe(DatagramPort from, int length, byte @Nullable [] peer) {
    return "send of "
        + length
        + " bytes "
        + (peer == null ? "" : "to " + SockAddr.describe(peer) + " ")
        + "on "
        + from;
  }
}

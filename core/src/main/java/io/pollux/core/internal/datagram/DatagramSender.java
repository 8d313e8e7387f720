package io.pollux.core.internal.datagram;

import static io.pollux.core.internal.sys.Sys.SYSTEM;

import io.pollux.core.internal.poller.Loop;
import io.pollux.core.internal.sys.Errno;
import io.pollux.core.internal.sys.IoBuffer;
import io.pollux.core.internal.sys.MessageBatch;
import io.pollux.core.internal.sys.SockAddr;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A sender that gathers one socket's outgoing datagrams until the next flush. Those of one size
 * that follow each other to one peer go as a run, which the kernel cuts up late. What the kernel
 * refuses is lost.
 */
final class DatagramSender {
  /** No IP version takes more; the kernel knows each one's own limit. */
  static final int DATAGRAM_BYTES_MAX = 65535;

  private static final int CAPACITY = 64;
  private static final int STAGING_BYTES = 256 * 1024;

  // What every kernel and IP version takes in one run.
  private static final int RUN_DATAGRAMS_MAX = 64;
  private static final int RUN_BYTES_MAX = 65_000;

  private final Loop loop;
  private final MessageBatch messages;
  private final IoBuffer staging;
  private final Runnable flushJob = this::flushRequested;

  // For each message, how many datagrams it has, and the size of its first.
  private final int[] datagrams = new int[CAPACITY];
  private final int[] segmentBytes = new int[CAPACITY];

  // Those of the last message, or all zeros.
  private final byte[] lastPeer = new byte[SockAddr.IN6_BYTES];
  private final byte[] lastSource = new byte[SockAddr.IN6_BYTES];

  private @Nullable DatagramPort socket;
  private boolean flushRequested;
  private int count;
  private int stagedBytes;

  DatagramSender(Loop loop) throws IOException {
    this.loop = loop;
    staging = loop.allocate(STAGING_BYTES);
    messages = SYSTEM.openMessages(CAPACITY, staging);
    loop.onTermination(messages::close);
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
    if (extendsRun(from, length) && isSame(peer, lastPeer) && isSame(source, lastSource)) {
      int last = count - 1;
      datagrams[last]++;
      messages.reshape(
          last,
          messages.preparedOffset(last),
          messages.preparedLength(last) + length,
          segmentBytes[last]);
    } else {
      datagrams[count] = 1;
      segmentBytes[count] = length;
      remember(peer, lastPeer);
      remember(source, lastSource);
      messages.prepareSend(count++, stagedBytes, length, peer, source);
    }
    stagedBytes += length;
    if (!flushRequested) {
      flushRequested = true;
      loop.flushes.add(flushJob);
    }
    return true;
  }

  /** Only the last of a run may be shorter than the first. */
  private boolean extendsRun(DatagramPort from, int length) {
    int last = count - 1;
    return last >= 0
        && length > 0
        && length <= segmentBytes[last]
        && segmentBytes[last] <= from.segmentBytesMax
        && datagrams[last] < RUN_DATAGRAMS_MAX
        && messages.preparedLength(last) == datagrams[last] * segmentBytes[last]
        && messages.preparedLength(last) + length <= RUN_BYTES_MAX;
  }

  private static boolean isSame(byte @Nullable [] address, byte[] last) {
    return address == null
        ? last[0] == 0
        : Arrays.equals(address, 0, address.length, last, 0, address.length);
  }

  private static void remember(byte @Nullable [] address, byte[] last) {
    if (address == null) {
      last[0] = 0;
    } else {
      System.arraycopy(address, 0, last, 0, address.length);
    }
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
      } else if (isFull(result)) {
        from.countDropped(Arrays.stream(datagrams, next, count).sum());
        next = count;
      } else if (datagrams[next] > 1) {
        sendSingly(from, next++, -result);
      } else {
        onFailed(from, next++, -result);
      }
    }
    socket = null;
    count = 0;
    stagedBytes = 0;
  }

  private static boolean isFull(int result) {
    return result == -Errno.EAGAIN || result == -Errno.ENOBUFS;
  }

  /** A route may have too small an MTU for a run, or a device that cannot checksum one. */
  private void sendSingly(DatagramPort from, int index, int errno) {
    boolean refusesRun = errno == Errno.EIO || errno == Errno.EINVAL || errno == Errno.EMSGSIZE;
    int offset = messages.preparedOffset(index);
    int length = messages.preparedLength(index);
    for (int at = 0; at < length; at += segmentBytes[index]) {
      messages.reshape(index, offset + at, Math.min(segmentBytes[index], length - at), 0);
      int result = messages.send(from.fd, index, 1);
      if (isFull(result)) {
        from.countDropped(1);
      } else if (result < 0) {
        onFailed(from, index, -result);
      } else if (at == 0 && refusesRun) {
        from.segmentBytesMax =
            errno == Errno.EIO ? 0 : Math.min(from.segmentBytesMax, segmentBytes[index] - 1);
      } else if (at == 0 && from.isConnected()) {
        reportEarlier(from, errno);
      }
    }
  }

  private static void reportEarlier(DatagramPort from, int errno) {
    from.report(Errno.exception(errno, "an earlier send on " + from));
  }

  /**
   * A connected socket fails one send with the news of an earlier one. Trying again tells which.
   */
  private void onFailed(DatagramPort from, int index, int errno) {
    if (from.isConnected() && messages.send(from.fd, index, 1) > 0) {
      reportEarlier(from, errno);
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

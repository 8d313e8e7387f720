package io.pollux.linux;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The headers of one recvmmsg(2) or sendmmsg(2) on an IP socket. Addresses are read into the
 * caller's arrays, so that a datagram costs no allocation.
 */
public final class Messages implements AutoCloseable {
  /** {@code struct mmsghdr { struct msghdr msg_hdr; unsigned msg_len; }} */
  static final int ENTRY_BYTES = 64;

  // What each header points to: a struct iovec { void *base; size_t len; }, a name, control data.
  private static final int NAME = 16;
  private static final int CONTROL = NAME + 32;
  private static final int PARTS_BYTES = CONTROL + PacketInfo.BYTES_MAX;

  /** {@code struct msghdr}, in {@code <sys/socket.h>}. */
  static final class Header {
    static final int MSG_NAME = 0;
    static final int MSG_NAMELEN = 8;
    static final int MSG_IOV = 16;
    static final int MSG_IOVLEN = 24;
    static final int MSG_CONTROL = 32;
    static final int MSG_CONTROLLEN = 40;

    static final int BYTES = 56;

    private Header() {}
  }

  private final int capacity;
  private final NativeBuffer memory;
  private final ByteBuffer bytes;

  /** For each send, the size of the control message that chooses its source. */
  private final int[] sourceBytes;

  /** Whether the calls for many messages are refused, so that each takes a call of its own. */
  private boolean oneByOne;

  public Messages(int capacity) throws IOException {
    this.capacity = capacity;
    sourceBytes = new int[capacity];
    memory = NativeBuffer.allocate(capacity * (ENTRY_BYTES + PARTS_BYTES));
    bytes = memory.bytes();
    for (int i = 0; i < capacity; i++) {
      long parts = memory.address() + parts(i);
      bytes
          .putLong(header(i) + Header.MSG_IOV, parts)
          .putLong(header(i) + Header.MSG_IOVLEN, 1)
          .putLong(header(i) + Header.MSG_CONTROL, parts + CONTROL);
    }
  }

  public void prepareReceive(int index, long address, int capacityBytes) {
    prepare(index, address, capacityBytes, SockAddr.IN6_BYTES, PacketInfo.BYTES_MAX);
  }

  /** With no peer the socket must be connected. With no source the kernel chooses one. */
  public void prepareSend(
      int index, long address, int length, byte @Nullable [] peer, byte @Nullable [] source) {
    sourceBytes[index] = source == null ? 0 : PacketInfo.put(bytes, parts(index) + CONTROL, source);
    prepare(
        index,
        address,
        length,
        peer == null ? 0 : SockAddr.put(bytes, parts(index) + NAME, peer),
        sourceBytes[index]);
  }

  /**
   * Changes a prepared send to these bytes, as datagrams of {@code segmentBytes} and a last that
   * may be shorter; with zero, as one.
   */
  public void reshape(int index, long address, int length, int segmentBytes) {
    int controlBytes = sourceBytes[index];
    if (segmentBytes > 0) {
      controlBytes +=
          PacketInfo.putSegmentBytes(bytes, parts(index) + CONTROL + controlBytes, segmentBytes);
    }
    bytes
        .putLong(parts(index), address)
        .putLong(parts(index) + Long.BYTES, length)
        .putLong(header(index) + Header.MSG_CONTROLLEN, controlBytes);
  }

  private void prepare(int index, long address, int length, int nameBytes, int controlBytes) {
    bytes
        .putLong(parts(index), address)
        .putLong(parts(index) + Long.BYTES, length)
        .putLong(
            header(index) + Header.MSG_NAME,
            nameBytes == 0 ? 0 : memory.address() + parts(index) + NAME)
        .putInt(header(index) + Header.MSG_NAMELEN, nameBytes)
        .putLong(header(index) + Header.MSG_CONTROLLEN, controlBytes);
  }

  /** Returns how many entries were filled, from the first. Each must then be prepared again. */
  public int receive(int fd) {
    return transfer(Syscall.RECVMMSG, Syscall.RECVMSG, fd, 0, capacity, Sockets.MSG_DONTWAIT);
  }

  /** Returns how many entries were sent, or the error of the first. */
  public int send(int fd, int first, int count) {
    int flags = Sockets.MSG_DONTWAIT | Sockets.MSG_NOSIGNAL;
    return transfer(Syscall.SENDMMSG, Syscall.SENDMSG, fd, first, count, flags);
  }

  private int transfer(Syscall many, Syscall one, int fd, int first, int count, int flags) {
    long headers = memory.address() + header(first);
    if (!oneByOne) {
      int result = many.call(fd, headers, count, flags);
      // A firewall says EPERM too, but only a call that is allowed gets to look at its descriptor.
      oneByOne = Errno.isRefusal(-result) && many.call(-1) != -Errno.EBADF;
      if (!oneByOne) {
        return result;
      }
    }
    int length = one.call(fd, headers, flags);
    if (length < 0) {
      return length;
    }
    bytes.putInt(header(first) + Header.BYTES, length);
    return 1;
  }

  public int length(int index) {
    return bytes.getInt(header(index) + Header.BYTES);
  }

  public long preparedAddress(int index) {
    return bytes.getLong(parts(index));
  }

  public int preparedLength(int index) {
    return bytes.getInt(parts(index) + Long.BYTES);
  }

  /** Fills an array of {@link SockAddr#IN6_BYTES}. Returns false if the entry names no peer. */
  public boolean readPeer(int index, byte[] address) {
    int length = bytes.getInt(header(index) + Header.MSG_NAMELEN);
    bytes.get(parts(index) + NAME, address, 0, length);
    Arrays.fill(address, length, address.length, (byte) 0);
    return length > 0;
  }

  /** See {@link PacketInfo#readSegmentBytes}. */
  public int segmentBytes(int index) {
    int start = parts(index) + CONTROL;
    return PacketInfo.readSegmentBytes(
        bytes, start, start + (int) bytes.getLong(header(index) + Header.MSG_CONTROLLEN));
  }

  /** See {@link PacketInfo#read}. */
  public boolean readLocal(int index, byte[] address, boolean forReply) {
    int start = parts(index) + CONTROL;
    int length = (int) bytes.getLong(header(index) + Header.MSG_CONTROLLEN);
    return PacketInfo.read(bytes, start, start + length, address, forReply);
  }

  private static int header(int index) {
    return index * ENTRY_BYTES;
  }

  private int parts(int index) {
    return header(capacity) + index * PARTS_BYTES;
  }

  @Override
  public void close() {
    memory.close();
  }
}

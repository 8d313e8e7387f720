package io.pollux.core.internal.datagram;

import io.pollux.linux.SockAddr;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Remembers recent peers in both forms, so that a regular one costs no allocation per datagram. */
final class AddressCache {
  private static final int BITS = 10;

  private final @Nullable Entry[] byBytes = new Entry[1 << BITS];
  private final @Nullable Entry[] byObject = new Entry[1 << BITS];

  @SuppressWarnings("ArrayRecordComponent") // never changed, or compared as a record
  private record Entry(InetSocketAddress object, byte[] bytes) {}

  /** Borrows {@code bytes}. */
  InetSocketAddress decode(byte[] bytes) {
    int index = index(Arrays.hashCode(bytes));
    Entry entry = byBytes[index];
    if (entry == null || !Arrays.equals(entry.bytes, bytes)) {
      entry = new Entry((InetSocketAddress) SockAddr.decode(bytes), bytes.clone());
      byBytes[index] = entry;
    }
    return entry.object;
  }

  @SuppressWarnings("ReferenceEquality") // equals ignores an IPv6 address's scope
  byte[] encode(InetSocketAddress object) throws IOException {
    int index = index(object.hashCode());
    Entry entry = byObject[index];
    if (entry == null || entry.object != object) {
      entry = new Entry(object, SockAddr.encode(object));
      byObject[index] = entry;
    }
    return entry.bytes;
  }

  private static int index(int hash) {
    return (hash * 0x9e3779b9) >>> (Integer.SIZE - BITS);
  }
}

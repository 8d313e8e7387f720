package io.pollux.core.internal.datagram;

import io.pollux.core.internal.sys.SockAddr;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A cache of recent peers in both forms, so that a regular one costs no allocation per datagram.
 */
final class AddressCache {
  private static final int BITS = 12;

  /** How many slots an address may be in. With a thousand peers, all are taken next to never. */
  private static final int PROBES = 16;

  private final @Nullable Entry[] byBytes = new Entry[(1 << BITS) + PROBES];
  private final @Nullable Entry[] byObject = new Entry[(1 << BITS) + PROBES];
  private int evictions;

  @SuppressWarnings("ArrayRecordComponent") // never changed, or compared as a record
  private record Entry(InetSocketAddress object, byte[] bytes) {}

  /** Borrows {@code bytes}. */
  InetSocketAddress decode(byte[] bytes) {
    int first = index(hash(bytes));
    int slot = first;
    for (Entry entry; slot < first + PROBES && (entry = byBytes[slot]) != null; slot++) {
      if (Arrays.equals(entry.bytes, bytes)) {
        return entry.object;
      }
    }
    Entry made = new Entry((InetSocketAddress) SockAddr.decode(bytes), bytes.clone());
    byBytes[orVictim(slot, first)] = made;
    return made.object;
  }

  byte[] encode(InetSocketAddress object) throws IOException {
    int first = index(object.hashCode() * 31 + object.getPort() * 0x10001);
    int slot = first;
    for (Entry entry; slot < first + PROBES && (entry = byObject[slot]) != null; slot++) {
      if (entry.object.equals(object) && scopeOf(entry.object) == scopeOf(object)) {
        return entry.bytes;
      }
    }
    Entry made = new Entry(object, SockAddr.encode(object));
    byObject[orVictim(slot, first)] = made;
    return made.bytes;
  }

  /** Which {@code equals} ignores. */
  private static int scopeOf(InetSocketAddress address) {
    return address.getAddress() instanceof Inet6Address v6 ? v6.getScopeId() : 0;
  }

  private int orVictim(int slot, int first) {
    return slot < first + PROBES ? slot : first + (evictions++ & (PROBES - 1));
  }

  /** The JDK's multiplier is under 256, so it gives many neighbouring ports one hash. */
  private static int hash(byte[] bytes) {
    int hash = 0;
    for (byte value : bytes) {
      hash = hash * 0x01000193 + (value & 0xff);
    }
    return hash;
  }

  private static int index(int hash) {
    return ((hash ^ (hash >>> 15)) * 0x9e3779b9) >>> (Integer.SIZE - BITS);
  }
}

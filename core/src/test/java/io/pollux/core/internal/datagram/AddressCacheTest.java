package io.pollux.core.internal.datagram;

import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.linux.SockAddr;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class AddressCacheTest {
  @Test
  void aThousandPeersAreAllRemembered() throws Exception {
    for (int seed = 0; seed < 20; seed++) {
      Random random = new Random(seed);
      AddressCache cache = new AddressCache();
      IdentityHashMap<InetSocketAddress, byte[]> peers = new IdentityHashMap<>();
      for (int i = 0; i < 1000; i++) {
        InetSocketAddress peer =
            seed % 2 == 0
                ? new InetSocketAddress(InetAddress.getLoopbackAddress(), 32_768 + i * (seed + 1))
                : new InetSocketAddress(
                    "10.0." + i / 250 + "." + i % 250, random.nextInt(3) + 5000);
        InetSocketAddress known = cache.decode(SockAddr.encode(peer));
        assertThat(known).isEqualTo(peer);
        peers.put(known, cache.encode(known));
      }
      for (Map.Entry<InetSocketAddress, byte[]> peer : peers.entrySet()) {
        assertThat(cache.decode(peer.getValue())).as("seed %d", seed).isSameAs(peer.getKey());
        assertThat(cache.encode(peer.getKey())).as("seed %d", seed).isSameAs(peer.getValue());
      }
    }
  }
}

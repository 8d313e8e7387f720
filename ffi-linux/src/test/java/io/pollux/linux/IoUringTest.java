package io.pollux.linux;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class IoUringTest {
  @Test
  void eachEntryGetsItsOwnResultAsTheRingWrapsAround() throws Exception {
    int[] pair = new int[2];
    int[] results = new int[4];
    try (IoUring ring = ring();
        NativeBuffer memory = NativeBuffer.allocate(4096)) {
      assertThat(Sockets.pair(pair)).isZero();
      for (int round = 1; round <= 20; round++) {
        memory.bytes().putLong(0, round);
        ring.prepareReceive(pair[0], memory.address() + 64, 64);
        ring.prepareSend(-1, memory.address(), 8);
        ring.prepareSend(pair[0], memory.address(), 8);
        ring.prepareReceive(pair[1], memory.address() + 128, 64);
        assertThat(ring.submit(results)).isEqualTo(4);
        assertThat(results).containsExactly(-Errno.EAGAIN, -Errno.EBADF, 8, 8);
        assertThat(memory.bytes().getLong(128)).isEqualTo(round);
      }
      Descriptors.close(pair[0]);
      Descriptors.close(pair[1]);
    }
    assertThat(NativeBuffer.mappedBytes()).isZero();
  }

  private static IoUring ring() throws IOException {
    try {
      return new IoUring(4);
    } catch (IOException refused) {
      if (System.getenv("CI") != null) {
        throw refused;
      }
      return abort(refused.getMessage());
    }
  }
}

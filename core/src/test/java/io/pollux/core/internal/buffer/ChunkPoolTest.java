package io.pollux.core.internal.buffer;

import static io.pollux.core.internal.buffer.ChunkPool.POOLED_BYTES_MAX;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChunkPoolTest {
  private final ChunkPool pool = new ChunkPool(new SharedArrays(_ -> {}));

  @ParameterizedTest
  @CsvSource({"1,256", "256,256", "257,512", "65535,65536", "65536,65536"})
  void aChunkIsRoundedUpAndComesBackEmpty(int wanted, int capacity) {
    Chunk chunk = pool.take(wanted);
    assertThat(pool.usedBytes()).isEqualTo(capacity);
    chunk.start = 1;
    chunk.end = 2;
    pool.release(chunk);
    assertThat(pool.usedBytes()).isZero();
    assertThat(pool.idleBytes()).isEqualTo(capacity);

    assertThat(pool.take(wanted)).isSameAs(chunk);
    assertThat(chunk.size()).isZero();
    assertThat(chunk.room()).isEqualTo(capacity);
    assertThat(pool.idleBytes()).isZero();
  }

  @Test
  void aLargerChunkIsExactAndIsNotKept() {
    Chunk chunk = pool.take(POOLED_BYTES_MAX + 1);
    assertThat(pool.usedBytes()).isEqualTo(POOLED_BYTES_MAX + 1);
    pool.release(chunk);
    assertThat(pool.usedBytes()).isZero();
    assertThat(pool.idleBytes()).isZero();
  }

  @Test
  void aBurstLeavesOneMebibyte() {
    List<Chunk> burst = Stream.generate(() -> pool.take(POOLED_BYTES_MAX)).limit(40).toList();
    burst.forEach(pool::release);
    assertThat(pool.idleBytes()).isEqualTo(1024 * 1024);
  }

  @Test
  void aSharedArrayCountsOnceUntilItsLastChunkIsBack() {
    byte[] bytes = new byte[2048];
    for (Chunk chunk : List.of(pool.share(bytes), pool.share(bytes))) {
      assertThat(pool.usedBytes()).isEqualTo(2048);
      pool.release(chunk);
    }
    assertThat(pool.usedBytes()).isZero();
    assertThat(pool.idleBytes()).isZero();
  }

  @Test
  void memoryHeldElsewhereCountsAsUsed() {
    pool.account(100);
    pool.account(-30);
    assertThat(pool.usedBytes()).isEqualTo(70);
  }
}

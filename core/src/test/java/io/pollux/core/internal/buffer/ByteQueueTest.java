package io.pollux.core.internal.buffer;

import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.linux.NativeBuffer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ByteQueueTest {
  private final ChunkPool pool = new ChunkPool();
  private final ByteQueue queue = new ByteQueue(pool);
  private byte[] model = new byte[0];

  /** The model is one array, copied on every change. */
  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
  void behavesLikeOneArray(long seed) throws Exception {
    Random random = new Random(seed);
    try (NativeBuffer memory = NativeBuffer.allocate(Slot.BYTES)) {
      Slot slot = new Slot(memory, 0);
      Window window = new Window();
      for (int step = 0; step < 2000; step++) {
        byte[] bytes = new byte[random.nextInt(1 << random.nextInt(17))];
        random.nextBytes(bytes);
        int cut = random.nextInt(bytes.length + 1);
        switch (random.nextInt(6)) {
          case 0 -> {
            queue.append(bytes, cut, bytes.length - cut);
            expectMore(bytes, cut);
          }
          case 1 -> {
            queue.appendShared(bytes);
            expectMore(bytes, 0);
          }
          case 2 -> {
            slot.reclaim();
            memory.bytes().put(0, bytes);
            window.show(slot, bytes.length);
            queue.append(window, random.nextBoolean() ? cut : 0);
            queue.append(window, window.size());
            expectMore(bytes, 0);
          }
          case 3 -> skip(model.length);
          default -> skip(random.nextInt(model.length + 1));
        }
        assertThat(queue.size()).isEqualTo(model.length);
        assertThat(contents(memory)).as("step %d", step).isEqualTo(model);
        assertThat(model.length > 0 || pool.usedBytes() == 0).as("empty holds nothing").isTrue();
      }
    }
  }

  private byte[] contents(NativeBuffer memory) {
    byte[] contents = new byte[model.length];
    if (queue.nativeAddress() != 0) {
      memory.bytes().get((int) (queue.nativeAddress() - memory.address()), contents);
    } else {
      queue.peek(ByteBuffer.wrap(contents), 0, contents.length);
    }
    return contents;
  }

  private void expectMore(byte[] bytes, int from) {
    int size = model.length;
    model = Arrays.copyOf(model, size + bytes.length - from);
    System.arraycopy(bytes, from, model, size, bytes.length - from);
  }

  private void skip(int count) {
    queue.skip(count);
    model = Arrays.copyOfRange(model, count, model.length);
  }
}

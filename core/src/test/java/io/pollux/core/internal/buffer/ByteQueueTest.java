package io.pollux.core.internal.buffer;

import static io.pollux.core.internal.sys.Sys.SYSTEM;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.core.internal.sys.IoBuffer;
import io.pollux.testing.LeakCheck;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ByteQueueTest {
  @RegisterExtension final LeakCheck leaks = new LeakCheck();
  @TempDir Path directory;

  private final ChunkPool pool = new ChunkPool(new SharedArrays(_ -> {}));
  private final ByteQueue queue = new ByteQueue(pool);
  private byte[] model = new byte[0];

  /** The model is one array, copied on every change. */
  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
  void behavesLikeOneArray(long seed) throws Exception {
    Random random = new Random(seed);
    try (IoBuffer memory = SYSTEM.allocate(Slot.BYTES)) {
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
        assertPeeks(random.nextInt(9), random.nextInt(2 * model.length + 1));
        assertThat(model.length > 0 || pool.usedBytes() == 0).as("empty holds nothing").isTrue();
      }
    }
  }

  @Test
  void bytesFromASlotAreBorrowedOnlyByAnEmptyQueue() throws Exception {
    Slot slot = newSlot();
    queue.append(showing(slot, 100), 0);
    assertThat(queue.borrowedMemory()).isNull();
    Window window = showing(slot, 100);
    queue.append(window, 60);
    assertThat(queue.borrowedMemory()).isSameAs(slot.memory);
    assertThat(queue.borrowedOffset()).isEqualTo(slot.offset);
    assertThat(pool.usedBytes()).isZero();
    queue.append(window, 40);
    assertThat(queue.borrowedMemory()).isNull();
  }

  @ParameterizedTest
  @CsvSource({"1023,0", "1024,1"})
  void aSharedArrayIsCopiedOnlyIfItIsShort(int length, byte seen) {
    byte[] bytes = new byte[length];
    queue.appendShared(bytes);
    bytes[0] = 1; // which no real caller may do
    ByteBuffer first = ByteBuffer.allocate(1);
    queue.peek(first, 0, 1);
    assertThat(first.get(0)).isEqualTo(seen);
  }

  @Test
  void chunksDoubleUpToTheLargestAndBeginSmallAfterASharedArray() {
    List<Long> capacities = new ArrayList<>();
    while (capacities.size() < 10) {
      long before = pool.usedBytes();
      queue.append(new byte[256], 0, 256);
      if (pool.usedBytes() > before) {
        capacities.add(pool.usedBytes() - before);
      }
    }
    assertThat(capacities)
        .containsExactly(
            256L, 512L, 1024L, 2048L, 4096L, 8192L, 16_384L, 32_768L, 65_536L, 65_536L);
    queue.clear();
    queue.appendShared(new byte[4096]);
    queue.append(new byte[1], 0, 1);
    assertThat(pool.usedBytes()).isEqualTo(4096 + 256);
  }

  @Test
  void aFileKeepsItsPlaceAndIsClosedWithItsLastByte() throws Exception {
    FileRange file = fileOf(100);
    queue.append(showing(newSlot(), 10), 10);
    queue.append(file);
    queue.append(new byte[5], 0, 5);
    assertHolds(queue, 115, 15, 1);
    assertThat(queue.firstFile()).isNull();
    assertThat(queue.peek(ByteBuffer.allocate(115), 0, 115)).isEqualTo(10);

    queue.skip(10 + 99);
    assertHolds(queue, 6, 5, 1);
    assertThat(queue.firstFile()).isSameAs(file);
    assertThat(file.remaining()).isOne();

    queue.skip(1);
    assertHolds(queue, 5, 5, 0);
    assertThat(queue.firstFile()).isNull();
    assertThat(LeakCheck.descriptors()).noneMatch(it -> it.contains("leak-checked"));
  }

  @Test
  void anEmptyFileIsClosedAtOnce() throws Exception {
    queue.append(fileOf(0));
    assertHolds(queue, 0, 0, 0);
    assertThat(queue.firstFile()).isNull();
  }

  @Test
  void takingAllMovesFilesAndClearingClosesThem() throws Exception {
    ByteQueue source = new ByteQueue(pool);
    source.append(new byte[5], 0, 5);
    source.append(fileOf(100));
    queue.takeAll(source);
    assertHolds(source, 0, 0, 0);
    assertHolds(queue, 105, 5, 1);
    queue.clear();
    assertHolds(queue, 0, 0, 0);
    assertThat(pool.usedBytes()).isZero();
  }

  @Test
  void takingAllCopiesWhatWasBorrowed() throws Exception {
    ByteQueue source = new ByteQueue(pool);
    source.append(showing(newSlot(), 10), 10);
    queue.takeAll(source);
    assertThat(source.borrowedMemory()).isNull();
    assertThat(queue.peek(ByteBuffer.allocate(10), 0, 10)).isEqualTo(10);
  }

  private Slot newSlot() throws IOException {
    return new Slot(leaks.closeLater(SYSTEM.allocate(Slot.BYTES)), 0);
  }

  private static Window showing(Slot slot, int length) {
    Window window = new Window();
    window.show(slot, length);
    return window;
  }

  private FileRange fileOf(int length) throws IOException {
    return FileRange.open(
        Files.write(directory.resolve("leak-checked"), new byte[length]), 0, length);
  }

  private static void assertHolds(ByteQueue queue, long size, long bufferedBytes, int files) {
    assertThat(queue)
        .extracting(ByteQueue::size, ByteQueue::bufferedBytes, ByteQueue::files)
        .containsExactly(size, bufferedBytes, files);
  }

  private void assertPeeks(int offset, int limit) {
    int count = Math.min(limit, model.length);
    byte[] expected = new byte[offset + limit];
    System.arraycopy(model, 0, expected, offset, count);
    ByteBuffer target = ByteBuffer.allocate(expected.length);
    assertThat(queue.peek(target, offset, limit)).isEqualTo(count);
    assertThat(target.array()).isEqualTo(expected);
  }

  private byte[] contents(IoBuffer memory) {
    byte[] contents = new byte[model.length];
    if (queue.borrowedMemory() != null) {
      memory.bytes().get(queue.borrowedOffset(), contents);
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

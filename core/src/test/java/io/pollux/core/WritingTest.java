package io.pollux.core;

import static io.pollux.core.Loops.assertSleeps;
import static io.pollux.core.Peer.randomBytes;
import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.on;
import static io.pollux.testing.Waits.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(Variant.class)
class WritingTest extends SocketSuite {
  private final Probe probe = new Probe();

  @Test
  void everyKindOfWriteCopiesAndKeepsItsPlace() throws Exception {
    Peer peer = open(probe);
    Runnable writeAll =
        () -> {
          byte[] array = "-ab-".getBytes(UTF_8);
          ByteBuffer heap = ByteBuffer.wrap("-cd".getBytes(UTF_8)).slice(1, 2);
          ByteBuffer direct = ByteBuffer.allocateDirect(2).put((byte) 'e').flip();
          Output output = new Output().write("f");
          probe.connection.write(array, 1, 2);
          probe.connection.write(heap);
          probe.connection.write(direct);
          probe.connection.write(output);
          probe.connection.write(Payload.of("g".repeat(2000)));
          probe.connection.write("ü" + heap.remaining() + direct.remaining());
          Arrays.fill(array, (byte) 0);
          output.clear().write("overwritten");
        };
    writeAll.run();
    loop().execute(writeAll);
    peer.expect(("abcdef" + "g".repeat(2000) + "ü00").repeat(2));
  }

  @Test
  void inputPassedOnInPiecesMixesWithOtherWritesInOrder() throws Exception {
    Peer peer =
        connect(
            listen(
                connection ->
                    input -> {
                      connection.write(input, 2);
                      connection.write("|");
                    }));
    peer.send("aabbcc");
    peer.expect("aa|bb|cc|");
  }

  @Test
  void inputCanBeWrittenToAConnectionOfAnotherLoop() throws Exception {
    Peer receiver = open(probe);
    ListenerOptions options = listenerOptions(same -> same).build();
    Listener elsewhere =
        loops.running().listen(freeAddress(), options, _ -> input -> probe.connection.write(input));
    connect(elsewhere).send(randomBytes(100_000));
    receiver.expect(randomBytes(100_000));
  }

  @ParameterizedTest
  @ValueSource(ints = {1025, 5000})
  void manyPiecesSomeEmptyLeaveInOrderThroughASmallBuffer(int count) throws Exception {
    Peer peer = open(SocketSuite::smallBuffer, probe);
    Output expected = new Output();
    List<Integer> completions = new CopyOnWriteArrayList<>();
    on(
        loop(),
        () -> {
          for (int i = 0; i < count; i++) {
            int number = i;
            byte[] piece = randomBytes(i % 5 == 0 ? 0 : 1000 + i % 100);
            expected.write(piece);
            probe.connection.write(Payload.of(piece));
            var _ = probe.connection.flushed().thenRun(() -> completions.add(number));
          }
          return null;
        });
    peer.expect(expected.toByteArray());
    until("all are flushed", () -> completions.size() == count);
    assertThat(completions).isSorted();
  }

  @Test
  void loopsWriteAndCloseDoNotOvertakeAnEarlierWrite() throws Exception {
    Peer peer = open(probe);
    CountDownLatch release =
        loops.hold(
            loop(),
            () -> {
              probe.connection.write("2");
              probe.connection.close();
            });
    probe.connection.write("1");
    release.countDown();
    peer.expect("12");
    peer.expectEnd();
  }

  @Test
  void writesFromManyThreadsStayWhole() throws Exception {
    Peer peer = open(probe);
    for (byte id = 0; id < 4; id++) {
      byte[] message = new byte[777];
      Arrays.fill(message, id);
      var _ =
          loops.inBackground(
              () -> IntStream.range(0, 1000).forEach(_ -> probe.connection.write(message)));
    }
    for (int i = 0; i < 4000; i++) {
      byte[] message = peer.in.readNBytes(777);
      assertThat(Arrays.mismatch(message, 0, 776, message, 1, 777)).isEqualTo(-1);
    }
  }

  @Test
  void eachFlushCanIssueTheNextWrite() throws Exception {
    Peer peer = open(probe);
    loop().execute(() -> writeOneByOne(20_000));
    assertThat(peer.in.readAllBytes()).hasSize(20_000);
  }

  private void writeOneByOne(int remaining) {
    if (remaining == 0) {
      probe.connection.close();
    } else {
      probe.connection.write("x");
      var _ = probe.connection.flushed().thenRun(() -> writeOneByOne(remaining - 1));
    }
  }

  @Test
  void writeLargerThanAFlushsBudgetLeavesWithNoFurtherEvent() throws Exception {
    Peer peer = open(probe);
    byte[] bytes = randomBytes(20 * MIB);
    assertThat(probe.connection.write(bytes)).isTrue();
    peer.expect(bytes);
    get(probe.connection.flushed());
    assertThat(probe.connection.queuedBytes()).isZero();
  }

  @Test
  void writeToAPeerThatHasGoneFailsTheConnectionOnly() throws Exception {
    open(probe).hangUp();
    until("a write is refused", () -> !probe.connection.write("anyone?"));
    probe.assertClosed(CloseReason.IO_FAILED);
    assertThatThrownBy(() -> get(probe.connection.flushed())).hasCause(probe.cause);
    connect(listen(ECHO)).assertEchoes("still here");
  }

  @Test
  void sharedPayloadIsCountedOnce() throws Exception {
    List<Probe> probes = List.of(probe, new Probe(), new Probe());
    Payload payload = Payload.of(randomBytes(8 * MIB));
    List<Peer> peers = new ArrayList<>();
    for (Probe each : probes) {
      peers.add(open(SocketSuite::smallBuffer, each));
      each.connection.write(payload);
    }
    assertSleeps(loop());
    assertThat(on(loop(), loop().transport.pool::usedBytes)).isBetween(8L * MIB, 9L * MIB);
    for (Peer peer : peers) {
      peer.expect(randomBytes(8 * MIB));
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void shortAndFailedCallsLoseNothing(long seed) throws Exception {
    loops.io = () -> new StutteringIo(variant.path.open(), new Random(seed));
    Peer peer = connect(listen(ECHO));
    byte[] bytes = randomBytes(MIB);
    Future<Void> sent = loops.inBackground(() -> peer.send(bytes));
    peer.expect(bytes);
    get(sent);
  }
}

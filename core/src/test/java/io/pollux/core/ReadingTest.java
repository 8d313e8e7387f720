package io.pollux.core;

import static io.pollux.core.Loops.assertSleeps;
import static io.pollux.core.Peer.randomBytes;
import static io.pollux.testing.Waits.next;
import static io.pollux.testing.Waits.on;
import static io.pollux.testing.Waits.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Variant.class)
class ReadingTest extends SocketSuite {
  @Test
  void manyConnectionsEachGetTheirOwnBytesBack() throws Exception {
    Listener listener = listen(ECHO);
    List<Peer> peers = new ArrayList<>();
    for (int i = 0; i < 70; i++) {
      peers.add(connect(listener));
    }
    for (int size : new int[] {1, 3000, 20_000}) {
      CountDownLatch release = loops.hold(loop(), () -> {}); // so that all are ready in one turn
      for (int i = 0; i < peers.size(); i++) {
        peers.get(i).send(randomBytes(size + i));
      }
      release.countDown();
      for (int i = 0; i < peers.size(); i++) {
        peers.get(i).expect(randomBytes(size + i));
      }
    }
  }

  @Test
  void unreadBytesAreOfferedAgainWithTheNextOnes() throws Exception {
    BlockingQueue<String> offers = new LinkedBlockingQueue<>();
    Peer peer =
        connect(listen(_ -> input -> offers.add(input.available() + ":" + input.readLine())));
    peer.send("he");
    assertThat(next(offers)).isEqualTo("2:null");
    peer.send("llo\r\n\nwö");
    assertThat(List.of(next(offers), next(offers), next(offers)))
        .containsExactly("11:hello", "4:", "3:null");
    peer.send("rld\n");
    assertThat(next(offers)).isEqualTo("7:wörld");
  }

  @Test
  void aCharacterThatTwoReadsCutWaitsForItsRest() throws Exception {
    BlockingQueue<String> texts = new LinkedBlockingQueue<>();
    Peer peer = connect(listen(_ -> input -> texts.add(input.readString())));
    byte[] bytes = "a日本".getBytes(UTF_8);
    peer.send(Arrays.copyOfRange(bytes, 0, 3));
    assertThat(List.of(next(texts), next(texts))).containsExactly("a", "");
    peer.send(Arrays.copyOfRange(bytes, 3, 6));
    assertThat(List.of(next(texts), next(texts))).containsExactly("日", "");
    peer.shutdownOutput();
    assertThat(next(texts)).as("its rest never came").isEqualTo("\uFFFD");
  }

  @Test
  void aLineThatASocketsEndCutsIsNotTakenForAWholeOne() throws Exception {
    BlockingQueue<String> heard = new LinkedBlockingQueue<>();
    Probe probe =
        new Probe() {
          @Override
          public void onData(Input input) {
            Optional.ofNullable(input.readLine()).ifPresent(heard::add);
          }

          @Override
          public void onEnd(Connection connection, Input unread) {
            heard.add(unread.readLine() + ", and left: " + unread.readString());
          }
        };
    Peer peer = open(probe);
    peer.send("DELETE /a/b\nDELETE /a");
    peer.shutdownOutput();
    assertThat(List.of(next(heard), next(heard)))
        .containsExactly("DELETE /a/b", "null, and left: DELETE /a");
  }

  @Test
  void largestMessageArrivesWholeAndLeavesNoBuffer() throws Exception {
    byte[] message = randomBytes(16 * MIB);
    BlockingQueue<byte[]> messages = new LinkedBlockingQueue<>();
    Peer peer =
        connect(
            listen(
                _ ->
                    input -> {
                      if (input.available() >= 4 && input.available() - 4 >= input.peekInt(0)) {
                        messages.add(input.readBytes(input.readInt()));
                      }
                    }));
    peer.send(new Output().writeInt(message.length).write(message).writeByte(0).toByteArray());
    assertThat(next(messages)).isEqualTo(message);
    assertThat(on(loop(), loop().transport.pool::usedBytes)).isLessThan(KIB);
  }

  @Test
  void unreadInputJustOverTheLimitEndsTheConnection() throws Exception {
    AtomicInteger available = new AtomicInteger();
    Probe probe =
        new Probe() {
          @Override
          public void onData(Input input) {
            available.set(input.available());
          }
        };
    Peer peer = open(options -> options.maxInputBytes(1000), probe);
    peer.send(new byte[1000]);
    until("all is offered", () -> available.get() == 1000);
    assertThat(on(loop(), probe.connection::isOpen)).isTrue();
    peer.send(new byte[1]);
    probe.assertClosed(CloseReason.INPUT_LIMIT);
    assertThat(probe.cause).hasMessageContainingAll("1001", "maxInputBytes (1000)");
  }

  @Test
  void peerThatClosesDuringAPauseIsHeardOutAfterIt() throws Exception {
    byte[] bytes = randomBytes(32 * KIB);
    Probe probe =
        new Probe() {
          @Override
          public void onData(Input input) {
            received.writeBytes(input.readBytes(Math.min(KIB, input.available())));
            connection.pause();
            connection.loop().execute(connection::resume);
          }
        };
    Peer peer = open(probe);
    probe.connection.pause();
    assertSleeps(loop());
    peer.send(bytes);
    peer.hangUp();
    assertSleeps(loop());
    assertThat(probe.received.size()).isZero();
    assertThat(probe.events).isEmpty();

    probe.connection.resume();
    probe.awaitEvent("end");
    assertThat(probe.received.toByteArray()).isEqualTo(bytes);
    assertSleeps(loop());
    assertThat(probe.events).containsOnlyOnce("end");
  }

  @Test
  void handlerThatPausesAfterEachBitePilesNothingUp() throws Exception {
    AtomicInteger most = new AtomicInteger();
    Probe probe =
        new Probe() {
          @Override
          public void onData(Input input) {
            most.accumulateAndGet(input.available(), Math::max);
            received.writeBytes(input.readBytes(Math.min(KIB, input.available())));
            connection.pause();
            connection.loop().execute(connection::resume);
          }
        };
    open(probe).send(new byte[4 * MIB]);
    until("all is read", () -> probe.received.size() == 4 * MIB);
    assertThat(most).hasValueLessThan(256 * KIB);
  }

  @Test
  void bytesReceivedForAConnectionThatAnEarlierCallbackPausedAreKept() throws Exception {
    List<Probe> probes = new ArrayList<>();
    List<Peer> peers = new ArrayList<>();
    AtomicBoolean first = new AtomicBoolean(true);
    for (int i = 0; i < 4; i++) {
      probes.add(
          new Probe() {
            @Override
            public void onData(Input input) throws Exception {
              if (first.getAndSet(false)) {
                probes.forEach(other -> other.connection.pause());
              }
              super.onData(input);
            }
          });
      peers.add(open(probes.getLast()));
    }
    CountDownLatch release = loops.hold(loop(), () -> {});
    for (int i = 0; i < 4; i++) {
      peers.get(i).send("peer " + i);
    }
    release.countDown();
    assertSleeps(loop());
    assertThat(probes).filteredOn(probe -> probe.received.size() > 0).hasSize(1);
    for (int i = 0; i < 4; i++) {
      probes.get(i).connection.resume();
      probes.get(i).awaitText("peer " + i);
    }
  }

  @Test
  void connectionEndedByAnEarlierCallbackOfTheBatchHearsNoData() throws Exception {
    List<Probe> probes = new ArrayList<>();
    List<Peer> peers = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      probes.add(
          new Probe() {
            @Override
            public void onData(Input input) throws Exception {
              probes.forEach(any -> any.connection.abort());
              super.onData(input); // its own input stays readable until the callback returns
            }
          });
      peers.add(open(probes.getLast()));
    }
    CountDownLatch release = loops.hold(loop(), () -> {});
    for (Peer peer : peers) {
      peer.send("data");
    }
    release.countDown();
    for (Probe probe : probes) {
      probe.assertClosed(CloseReason.ABORTED);
    }
    assertThat(probes).map(probe -> probe.received.toString(UTF_8)).containsOnlyOnce("data");
  }

  @Test
  void newHandlerIsOfferedTheUnreadBytes() throws Exception {
    Peer peer =
        connect(
            listen(
                connection ->
                    input -> {
                      if (input.available() >= 6) {
                        connection.setHandler(rest -> connection.write(rest));
                      }
                    }));
    peer.send("abc");
    assertSleeps(loop());
    peer.send("def");
    peer.expect("abcdef");
    peer.assertEchoes("more");
  }

  @Test
  void inputIsRefusedOutsideItsCallback() throws Exception {
    BlockingQueue<Input> leaked = new LinkedBlockingQueue<>();
    connect(listen(_ -> leaked::add)).send("mine");
    Input stolen = next(leaked);
    assertSleeps(loop());
    assertThatThrownBy(stolen::readByte).isInstanceOf(IllegalStateException.class);

    connect(listen(_ -> _ -> stolen.readBytes())).send("another connection's secret");
    assertThat(loops.nextError()).hasMessageContaining("only inside its callback");
  }

  @Test
  void inputIsRefusedOnAnotherThreadDuringItsCallback() throws Exception {
    connect(listen(_ -> input -> CompletableFuture.supplyAsync(input::readByte).join())).send("x");
    assertThat(loops.nextError()).hasCauseInstanceOf(IllegalStateException.class);
  }
}

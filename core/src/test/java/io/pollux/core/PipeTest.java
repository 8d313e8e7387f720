package io.pollux.core;

import static io.pollux.core.Loops.assertSleeps;
import static io.pollux.core.Peer.randomBytes;
import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.on;
import static io.pollux.testing.Waits.until;
import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(Variant.class)
class PipeTest extends SocketSuite {
  private final Probe left = new Probe();
  private final Probe right = new Probe();
  private Peer leftPeer;
  private Peer rightPeer;

  private void openBoth(boolean oneLoop) throws Exception {
    leftPeer = open(SocketSuite::smallBuffer, left);
    if (!oneLoop) {
      useGroup(1, options -> options);
    }
    rightPeer = open(SocketSuite::smallBuffer, right);
  }

  private CompletableFuture<Void> pipe() throws Exception {
    CompletableFuture<Void> ended = Connection.pipe(left.connection, right.connection);
    on(left.connection.loop(), () -> null);
    on(right.connection.loop(), () -> null);
    return ended;
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void stalledReaderStopsItsOwnDirectionOnly(boolean oneLoop) throws Exception {
    openBoth(oneLoop);
    CompletableFuture<Void> ended = pipe();
    byte[] bytes = randomBytes(24 * MIB);
    Future<Void> sent =
        loops.inBackground(
            () -> {
              leftPeer.send(bytes);
              leftPeer.shutdownOutput();
            });
    until("output piles up", () -> !right.connection.isWritable());
    assertSleeps(left.connection.loop());
    assertThat(sent).isNotDone();
    assertThat(on(loop(), loop().transport.pool::usedBytes)).isLessThan(MIB);
    rightPeer.send("the other way");
    leftPeer.expect("the other way");

    rightPeer.expect(bytes);
    rightPeer.expectEnd();
    rightPeer.send("after the half-close");
    rightPeer.shutdownOutput();
    leftPeer.expect("after the half-close");
    leftPeer.expectEnd();
    get(ended);
    left.assertClosed(CloseReason.FINISHED);
  }

  @Test
  void sinkThatGoesInMidStreamLeavesNothingForTheNextPipe() throws Exception {
    openBoth(true);
    CompletableFuture<Void> ended = pipe();
    Peer flooder = leftPeer;
    loops.inBackgroundAllowing(IOException.class, () -> flooder.send(new byte[64 * MIB]));
    rightPeer.in.skipNBytes(4 * MIB);
    rightPeer.close();
    assertThatThrownBy(() -> get(ended)).hasCauseInstanceOf(IOException.class);

    Probe from = new Probe();
    Probe to = new Probe();
    Peer sender = open(from);
    Peer receiver = open(to);
    CompletableFuture<Void> next =
        on(loop(), () -> Connection.pipe(from.connection, to.connection));
    Future<Void> sent = loops.inBackground(() -> sender.send(randomBytes(4 * MIB)));
    receiver.expect(randomBytes(4 * MIB));
    get(sent);
    sender.shutdownOutput();
    receiver.expectEnd();
    receiver.shutdownOutput();
    get(next);
  }

  @Test
  void whatCameBeforeThePipeIsPassedOn() throws Exception {
    openBoth(true);
    left.connection.pause();
    assertSleeps(loop());
    leftPeer.send("early");
    rightPeer.shutdownOutput();
    right.awaitEvent("end");
    CompletableFuture<Void> ended = pipe();
    rightPeer.expect("early");
    leftPeer.expectEnd();
    assertThat(ended).isNotDone();
    leftPeer.shutdownOutput();
    get(ended);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void failureOfOneResetsTheOther(boolean beforeThePipe) throws Exception {
    openBoth(false);
    if (beforeThePipe) {
      left.connection.abort();
      left.assertClosed(CloseReason.ABORTED);
    }
    CompletableFuture<Void> ended = pipe();
    left.connection.abort();
    right.assertClosed(CloseReason.ABORTED);
    left.assertClosed(CloseReason.ABORTED);
    assertThatThrownBy(() -> get(ended)).hasCause(left.cause);
  }

  @Test
  void pipeOutlastsADrainUntilItIsCancelled() throws Exception {
    LoopGroup group = useGroup(1, options -> options);
    openBoth(true);
    CompletableFuture<Void> ended = pipe();
    CompletableFuture<Void> terminated = group.shutdown(ofDays(1));
    assertSleeps(loop());
    leftPeer.send("still open");
    rightPeer.expect("still open");
    ended.cancel(false);
    get(terminated);
    left.assertClosed(CloseReason.ABORTED);
  }

  @Test
  void aPipeOutlastsANewHandlerAndASecondPipe() throws Exception {
    openBoth(true);
    CompletableFuture<Void> ended = pipe();
    Probe successor = new Probe();
    successor.connection = left.connection;
    loop().execute(() -> left.connection.setHandler(successor));
    leftPeer.send("through");
    rightPeer.expect("through");
    assertThatThrownBy(() -> Connection.pipe(left.connection, right.connection))
        .hasMessageContaining("piped already");
    leftPeer.send("still");
    rightPeer.expect("still");
    left.connection.abort();
    successor.assertClosed(CloseReason.ABORTED);
    assertThatThrownBy(() -> get(ended)).cause().hasMessageEndingWith("was aborted");
  }
}

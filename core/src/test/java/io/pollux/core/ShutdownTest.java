package io.pollux.core;

import static io.pollux.core.Loops.assertSleeps;
import static io.pollux.testing.Waits.get;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Variant.class)
class ShutdownTest extends SocketSuite {
  private final Probe probe = new Probe();

  @Test
  void withNothingInFlightItEndsAtOnce() throws Exception {
    LoopGroup group = useGroup(3, options -> options);
    Listener listener = listen(ECHO);
    Peer peer = connect(listener);
    peer.assertEchoes("hello");
    loop().schedule(ofDays(1), () -> {});
    CompletableFuture<Void> ended = group.shutdown(ofDays(1));
    peer.expectEnd();
    get(ended);
    assertThat(listener.isOpen()).isFalse();
    assertThatThrownBy(() -> connect(listener)).isInstanceOf(IOException.class);
  }

  @Test
  void workInFlightFinishesWithItsNestedRequestOnAnotherLoop() throws Exception {
    Listener backend = listen(ECHO);
    LoopGroup group = useGroup(2, options -> options);
    Peer peer = open(probe);
    CompletableFuture<Void> ended = group.shutdown(ofDays(1));
    probe.awaitEvent("shutdown");
    assertThatThrownBy(() -> listen(ECHO)).isInstanceOf(RejectedExecutionException.class);

    EventLoop idle = group.loops().getLast();
    assertSleeps(idle);
    Probe nested = new Probe();
    get(idle.connect(backend.address(), clientOptions().build(), nested)).write("looked up");
    nested.awaitText("looked up");
    nested.connection.close();
    assertThat(ended).isNotDone();

    probe.connection.write("reply");
    probe.connection.close();
    peer.expect("reply");
    get(ended);
    assertThat(probe.events).containsExactly("shutdown", "close");
    probe.assertClosed(CloseReason.FINISHED);
  }

  @Test
  void whatIsLeftAtTheDeadlineIsEndedByForce() throws Exception {
    LoopGroup group = useGroup(1, options -> options);
    open(SocketSuite::smallBuffer, probe);
    fill(probe.connection);
    CompletableFuture<Void> flushed = probe.connection.flushed();
    var _ = group.shutdown(ofDays(1));
    get(group.shutdown(ofMillis(50)));
    probe.assertClosed(CloseReason.LOOP_STOPPED);
    assertThat(flushed).isCompletedExceptionally();
    assertThat(probe.connection.flushed()).isCompletedExceptionally();
    assertThat(probe.connection.write("late")).isFalse();
  }

  @Test
  void faultInTheLoopItselfEndsItsConnectionsAndItsGroup() throws Exception {
    AtomicBoolean broken = new AtomicBoolean();
    loops.io =
        () ->
            new StutteringIo(
                variant.path.open(),
                new Random(1) {
                  @Override
                  public int nextInt(int bound) {
                    if (broken.getAndSet(false)) {
                      throw new InternalError("broken");
                    }
                    return super.nextInt(bound);
                  }
                });
    LoopGroup group =
        useGroup(
            2,
            options ->
                options.threadFactory(
                    Thread.ofPlatform()
                        .uncaughtExceptionHandler((_, cause) -> loops.errors.add(cause))
                        .factory()));
    Peer peer = open(probe);
    assertSleeps(loop());
    broken.set(true);
    peer.send("x");
    probe.assertClosed(CloseReason.LOOP_STOPPED);
    assertThat(probe.cause).hasRootCauseMessage("broken");
    assertThatThrownBy(group::awaitTermination).hasRootCauseMessage("broken");
    assertThat(loops.nextError()).hasMessage("broken");
  }

  @Test
  void whatHasArrivedOrWaitsInTheBacklogIsServedFirst() throws Exception {
    assumeFalse(variant.isTls(), "a handshake needs the loop");
    LoopGroup group = useGroup(1, options -> options);
    Listener listener = listen(ECHO);
    Peer accepted = connect(listener);
    accepted.assertEchoes("hello");
    CountDownLatch release = loops.hold(loop(), () -> {});
    // More than one turn accepts.
    List<Peer> peers = new ArrayList<>(List.of(accepted));
    while (peers.size() < 100) {
      peers.add(connect(listener));
    }
    for (Peer peer : peers) {
      peer.send("last");
    }
    CompletableFuture<Void> ended = group.shutdown(ofDays(1));
    release.countDown();
    for (Peer peer : peers) {
      peer.expect("last");
      peer.expectEnd();
    }
    get(ended);
  }
}

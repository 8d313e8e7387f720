package io.pollux.scheduler;

import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.next;
import static io.pollux.testing.Waits.until;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pollux.testing.LineSocket;
import io.pollux.testing.TimerHold;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ServiceLimitsTest extends Fixture {
  @Test
  void atTheBoundConnectionsPauseAndResumeInTurn() throws Exception {
    Service service =
        scheduler().service(PIPELINED).maxUnfinished(2).serveAsync(ANY_PORT, this::hold);
    connect(service).send("flood\n".repeat(100));
    Deque<Held> admitted = new ArrayDeque<>(List.of(next(held), next(held)));
    LineSocket modest = connect(service).send("modest\n");
    until("both wait", () -> service.stats().waiting() == 2);
    letPass(100);
    assertThat(held).isEmpty();
    assertThat(service.stats().inFlight()).isEqualTo(2);
    for (int i = 0; i < 2; i++) {
      admitted.remove().echo();
      admitted.add(next(held));
    }
    assertThat(admitted).map(Held::line).containsExactly("flood", "modest");
    admitted.getLast().echo();
    modest.expect("modest");
  }

  @Test
  void largeRequestsReachTheBoundSooner() throws Exception {
    Service service =
        scheduler().service(PIPELINED).maxUnfinishedBytes(1500).serveAsync(ANY_PORT, this::hold);
    connect(service).send(("x".repeat(999) + "\n").repeat(3));
    Held first = next(held);
    next(held);
    letPass(100);
    assertThat(held).isEmpty();
    first.echo();
    next(held);
  }

  @Test
  void newcomerEvictsTheLongestIdleOrTricklingAndIsRefusedIfAllAreBusy() throws Exception {
    Service service = scheduler().service(LINES).maxConnections(2).serveAsync(ANY_PORT, this::hold);
    LineSocket trickler = served(service);
    LineSocket idle = served(service);
    trickler.send("t");
    LineSocket third = served(service);
    assertEnded(trickler);
    LineSocket fourth = served(service);
    idle.expectEnd();

    third.send("busy\n");
    fourth.send("busy\n");
    List<Held> busy = List.of(next(held), next(held));
    assertThatThrownBy(() -> connect(service).read()).hasMessageContaining("reset");
    busy.forEach(Held::echo);
    third.expect("busy");
    fourth.expect("busy");
  }

  @Test
  void connectionWhoseRequestWaitsForItsTurnIsNotEvicted() throws Exception {
    Service service =
        use(builder().loops(1))
            .service(LINES)
            .maxConnections(2)
            .maxUnfinished(1)
            .serveAsync(ANY_PORT, this::hold);
    LineSocket waiting = served(service);
    connect(service).send("busy\n");
    Held busy = next(held);
    waiting.send("patient\n");
    until("it waits", () -> service.stats().waiting() == 1);
    assertThatThrownBy(() -> connect(service).read()).hasMessageContaining("reset");
    busy.echo();
    next(held).echo();
    waiting.expect("patient");
  }

  @Test
  void tricklerMeetsTheReceiveDeadlineThoughBytesKeepComing() throws Exception {
    Service service =
        scheduler()
            .service(LINES)
            .receiveTimeout(ofMillis(200))
            .errorReply(_ -> "too slow")
            .serve(ANY_PORT, (line, _) -> line);
    LineSocket client = connect(service);
    until(
        "it is reported",
        () -> {
          client.send("x");
          return !leaks.errors.isEmpty();
        });
    assertThat(leaks.nextError()).hasMessageContaining("receiveTimeout (200 ms)");
    client.expect("too slow").expectEnd();
  }

  @Test
  void deadlinesStandStillWhileWeAreTheOnesWhoWait() throws Exception {
    TimerHold timers = holdTimers();
    Service service =
        scheduler()
            .service(LINES)
            .maxUnfinished(1)
            .receiveTimeout(ofSeconds(1))
            .idleTimeout(ofSeconds(1))
            .serveAsync(ANY_PORT, this::hold);
    long startNanos = System.nanoTime();
    LineSocket paused = connect(service).send("first\nbeg");
    next(held).echo();
    LineSocket slow = connect(service).send("slow\n");
    Held blocking = next(held);
    paused.send("u");
    until("it waits", () -> service.stats().waiting() == 1);
    // Until now the time was the client's own, and a pause of the machine may have used it up.
    if (Duration.ofNanos(System.nanoTime() - startNanos).compareTo(ofSeconds(1)) < 0) {
      timers.release();
      letPass(1500);
      timers = holdTimers();
    }
    blocking.echo();
    paused.send("n\n");
    next(held).echo();
    paused.expect("first", "begun");
    timers.release();
    slow.expect("slow").expectEnd();
  }

  @Test
  void requestThatCameWhileTheLoopWasHeldUpIsNotTakenForIdleness() throws Exception {
    CompletableFuture<Void> release = new CompletableFuture<>();
    CountDownLatch accepted = new CountDownLatch(1);
    Service service =
        use(builder().loops(1))
            .service(LINES)
            .idleTimeout(ofMillis(50))
            .onConnect(
                _ -> {
                  accepted.countDown();
                  release.join();
                })
            .serve(ANY_PORT, (line, _) -> line);
    leaks.closeLater(() -> release.complete(null));
    LineSocket client = connect(service).send("prompt\n");
    accepted.await();
    try (Scheduler clock = builder().start()) {
      get(clock.sleep(ofMillis(100)));
    }
    release.complete(null);
    client.expect("prompt").expectEnd();
  }

  @Test
  void clientThatDoesNotReadStopsItsOwnRequestsOnly() throws Exception {
    AtomicInteger handled = new AtomicInteger();
    String large = "x".repeat(100_000);
    Service service =
        scheduler()
            .service(PIPELINED)
            .maxUnfinished(4)
            .serve(
                ANY_PORT,
                (line, _) -> line.isEmpty() && handled.incrementAndGet() > 0 ? large : line);
    LineSocket stalled = connect(service).send("\n".repeat(500));
    until(
        "it stops",
        () -> {
          int before = handled.get();
          letPass(100);
          return before > 0 && handled.get() == before;
        });
    assertThat(handled).hasValueLessThan(250);
    connect(service).send("other\n").expect("other");
    for (int i = 0; i < 500; i++) {
      assertThat(stalled.read()).hasSameSizeAs(large);
    }
  }

  @Test
  void executorThatRejectsFailsOneRequest() throws Exception {
    AtomicBoolean full = new AtomicBoolean(true);
    use(
        builder()
            .handlers(
                Handlers.on(
                    job -> {
                      if (full.getAndSet(false)) {
                        throw new RejectedExecutionException("full");
                      }
                      job.run();
                    })));
    connect(
            scheduler()
                .service(PIPELINED)
                .errorReply(Throwable::getMessage)
                .serve(ANY_PORT, (line, _) -> line))
        .send("a\nb\n")
        .expect("full", "b");
    assertThat(leaks.nextError()).hasMessage("full");
  }

  @Test
  void blockedHandlersHoldUpNoOtherOfTheirBatch() throws Exception {
    CountDownLatch all = new CountDownLatch(100);
    Service service =
        scheduler()
            .serve(
                ANY_PORT,
                MULTIPLEXED,
                (line, _) -> {
                  all.countDown();
                  all.await();
                  return line;
                });
    LineSocket client = connect(service).send("id01\n".repeat(100));
    for (int i = 0; i < 100; i++) {
      client.expect("id01");
    }
  }

  private LineSocket served(Service service) throws Exception {
    LineSocket client = connect(service).send("hello\n");
    next(held).echo();
    return client.expect("hello");
  }

  /** A reset, or a plain end if the eviction came before its byte. */
  private static void assertEnded(LineSocket client) {
    assertThatThrownBy(() -> requireNonNull(client.read(), "ended"))
        .hasMessageFindingMatch("reset|ended");
  }
}

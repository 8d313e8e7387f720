package io.pollux.scheduler;

import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.next;
import static io.pollux.testing.Waits.until;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pollux.core.EventLoop;
import io.pollux.core.LoopGroup;
import io.pollux.core.Timer;
import io.pollux.scheduler.internal.Global;
import io.pollux.scheduler.internal.RunningScheduler;
import io.pollux.testing.LineSocket;
import io.pollux.testing.Program;
import io.pollux.testing.Tool;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SchedulerTest extends Fixture {
  @Test
  void poolOfTwoHandlersThatAllWaitOnNestedRequestsFinishes() throws Exception {
    Service backend = echoing(LINES);
    Target<String, String> nested =
        use(builder().handlers(Handlers.pool(2)))
            .client(LINES)
            .maxConnections(1)
            .target(backend.address());
    Service front =
        scheduler()
            .serve(
                ANY_PORT,
                LINES,
                (line, _) -> nested.request(line).thenApply(reply -> reply + "!").get());
    Target<String, String> target = scheduler().client(LINES).target(front.address());
    List<CompletableFuture<String>> calls =
        IntStream.range(0, 50).mapToObj(i -> target.request("n" + i)).toList();
    for (int i = 0; i < calls.size(); i++) {
      assertThat(get(calls.get(i))).isEqualTo("n" + i + "!");
    }
  }

  @Test
  void shutdownLetsARequestInFlightMakeItsNestedOne() throws Exception {
    Service backend = echoing(LINES);
    Scheduler front = use(builder());
    CountDownLatch draining = new CountDownLatch(1);
    Service service =
        front.serve(
            ANY_PORT,
            LINES,
            (line, session) -> {
              hold(line, session);
              draining.await();
              front.sleep(ofMillis(1)).get();
              return front.client(LINES).target(backend.address()).request(line).get();
            });
    LineSocket idle = connect(service);
    LineSocket client = connect(service).send("nested\n");
    next(held);
    CompletableFuture<Void> ended = front.shutdown(ofDays(1));
    idle.expectEnd();
    assertThatThrownBy(() -> echoing(LINES)).isInstanceOf(RejectedExecutionException.class);
    draining.countDown();
    client.expect("nested").expectEnd();
    get(ended);
  }

  @Test
  void deadlineEndsWhatIsLeftAndReportsAHandlerThatIgnoresItsInterrupt() throws Exception {
    Semaphore stubborn = new Semaphore(0);
    Service service =
        scheduler()
            .serve(
                ANY_PORT,
                LINES,
                (line, session) -> {
                  hold(line, session);
                  stubborn.acquireUninterruptibly();
                  return line;
                });
    Target<String, String> silent =
        scheduler().client(LINES).maxConnections(1).target(mock().address());
    List<CompletableFuture<?>> open =
        List.of(silent.request("sent"), silent.request("waiting"), scheduler().sleep(ofDays(1)));
    connect(service).send("x\n");
    next(held);
    get(scheduler().shutdown(ofMillis(50)));
    assertThat(leaks.nextError()).isInstanceOf(TimeoutException.class);
    stubborn.release();
    until(
        "all have failed",
        () -> open.stream().allMatch(CompletableFuture::isCompletedExceptionally));
    assertThat(failureOf(silent.request("late"))).hasMessageContaining("stopped");
  }

  @Test
  void handlerCanCloseItsOwnScheduler() throws Exception {
    Scheduler own = use(builder().shutdownTimeout(ofDays(1)));
    connect(
            own.serve(
                ANY_PORT,
                LINES,
                (line, _) -> {
                  own.close();
                  return line;
                }))
        .send("stop\n")
        .expect("stop")
        .expectEnd();
    get(own.termination());
  }

  @Test
  void waitingOnALoopThrowsInsteadOfHanging() throws Exception {
    use(builder().handlers(Handlers.onLoop()));
    Target<String, String> target = scheduler().client(LINES).target(mock().address());
    connect(scheduler().serve(ANY_PORT, LINES, (line, _) -> target.request(line).get()))
        .send("x\n")
        .expectEnd();
    assertThat(leaks.nextError()).hasMessageContaining("would hang the loop");
  }

  @Test
  void borrowedLoopRunsEverythingAndCancelledSleepLeavesNoTimer() throws Exception {
    EventLoop loop = leaks.closeLater(EventLoop.create());
    Scheduler borrower = use(builder().loop(loop).handlers(Handlers.onLoop()));
    borrower.sleep(ofDays(1)).cancel(false);
    assertThat(loop.isAlive()).isFalse();

    CompletableFuture<Boolean> here =
        borrower
            .client(LINES)
            .target(echoing(LINES).address())
            .request("x")
            .thenApply(_ -> loop.inLoop());
    var _ = here.thenCompose(_ -> borrower.shutdown(ofDays(1))).thenRun(loop::stop);
    try (Timer _ = loop.schedule(ofDays(1), () -> {})) {
      loop.run();
    }
    assertThat(here).isCompletedWithValue(true);
    assertThat(loop.termination()).isNotDone();
  }

  @Test
  void endOfBorrowedLoopsEndsTheSchedulerAndItsRequests() throws Exception {
    LoopGroup loops = leaks.closeLater(LoopGroup.start(2));
    Mock mock = mock();
    Target<String, String> silent =
        use(builder().loops(loops)).client(LINES).maxConnections(1).target(mock.address());
    CompletableFuture<String> sent = silent.request("sent");
    CompletableFuture<String> waiting = silent.request("waiting");
    mock.accept().expect("sent");
    get(loops.shutdown(Duration.ZERO));
    assertThat(failureOf(sent).phase()).isEqualTo(Phase.REPLY);
    // The loops stop one by one, so this one may still be given a connection, and come to any
    // phase.
    assertThat(failureOf(waiting).isTimeout()).isFalse();
    get(scheduler().termination());
  }

  @Test
  void globalStartsOnFirstUseAndAgainAfterAStartThatFailedHalfway() throws Exception {
    Global global = new Global(builder -> builder.start(true));
    AtomicInteger threads = new AtomicInteger();
    global.configure(
        builder ->
            builder
                .loops(3)
                .loopOptions(
                    options ->
                        options.threadFactory(
                            work ->
                                threads.incrementAndGet() == 3
                                    ? null
                                    : new Thread(work, "pollux-test"))));
    assertThatThrownBy(global::get).hasMessageContaining("thread factory");
    assertThat(global.isStarted()).isFalse();

    Scheduler started = global.get();
    assertThat(global.get()).isSameAs(started);
    assertThatThrownBy(() -> global.configure(_ -> {})).hasMessageContaining("has started");
    assertThatThrownBy(started::close).hasMessageContaining("cannot be closed");
    ((RunningScheduler) started).closer.begin(Duration.ZERO);
    get(started.termination());
  }

  @Test
  void globalKeepsAProgramAliveOnlyWhileAServiceIsBound() throws Exception {
    String path = Program.classPath();
    Tool program =
        leaks.closeLater(
            new Tool(
                directory,
                List.of(
                    System.getProperty("java.home") + "/bin/java",
                    "--enable-native-access=ALL-UNNAMED",
                    "-cp",
                    path,
                    OneRequest.class.getName())));
    int port = Integer.parseInt(program.await("main returns (\\d+)\n"));
    assertThat(program.process.waitFor(300, MILLISECONDS)).isFalse();
    leaks
        .closeLater(LineSocket.connect(new InetSocketAddress(ANY_PORT.getAddress(), port)))
        .send("stop\n")
        .expect("stop");
    program.finish();
  }

  static final class OneRequest {
    public static void main(String[] args) throws IOException {
      CompletableFuture<Service> service = new CompletableFuture<>();
      service.complete(
          Pollux.scheduler()
              .serve(
                  new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                  Protocols.lines(),
                  (line, _) -> {
                    service.join().close();
                    return line;
                  }));
      System.out.println("main returns " + service.join().port());
    }
  }
}

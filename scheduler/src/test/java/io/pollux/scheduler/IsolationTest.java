package io.pollux.scheduler;

import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.next;
import static io.pollux.testing.Waits.until;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.testing.LineSocket;
import io.pollux.testing.Waits;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing passes from one request to another: no thread-local, and no future. */
class IsolationTest extends Fixture {
  private static final int COUNT = 500;

  private final ThreadLocal<String> user = new InheritableThreadLocal<>();

  /** Returns the user that this thread had before, and leaves its own behind. */
  private String swapUser(String name) {
    String before = String.valueOf(user.get());
    user.set(name);
    return before;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noHandlerSeesAnothersThreadLocal(boolean multiplexed) throws Exception {
    Protocol<String, String> protocol = multiplexed ? MULTIPLEXED : PIPELINED;
    Service service = scheduler().serve(ANY_PORT, protocol, (line, _) -> swapUser(line));
    Target<String, String> target = scheduler().target("127.0.0.1", service.port(), protocol);

    List<CompletableFuture<String>> replies =
        IntStream.range(0, COUNT).mapToObj(i -> target.request("user " + i)).toList();

    assertThat(get(scheduler().all(ofSeconds(20), replies))).containsOnly("null");
  }

  @Test
  void aLoopDoesNotKeepTheUserOfWhoeverStartedIt() throws Exception {
    user.set("first user");
    try {
      use(Scheduler.builder().handlers(Handlers.onLoop()));
      connect(scheduler().serve(ANY_PORT, PIPELINED, (_, _) -> String.valueOf(user.get())))
          .send("who\n")
          .expect("null");
    } finally {
      user.remove();
    }
  }

  @Test
  void noStageSeesAnothersThreadLocal() throws Exception {
    Target<String, String> target =
        scheduler().target("127.0.0.1", holding(PIPELINED).port(), PIPELINED);
    List<CompletableFuture<String>> stages =
        IntStream.range(0, 50)
            .mapToObj(i -> target.request("user " + i).thenApply(this::swapUser))
            .toList();
    for (int i = 0; i < stages.size(); i++) {
      next(held).echo();
    }

    assertThat(get(scheduler().all(ofSeconds(20), stages))).containsOnly("null");
  }

  @Test
  void aSchedulerThatARequestHasStartedKeepsNothingOfItButTheClassLoader() throws Exception {
    ClassLoader loader = new ClassLoader() {};
    get(
        leaks.inBackground(
            () -> {
              user.set("the first");
              Thread.currentThread().setContextClassLoader(loader);
              scheduler();
            }));
    Service service =
        scheduler()
            .serve(
                ANY_PORT,
                LINES,
                (_, _) ->
                    user.get()
                        + " "
                        + loader.equals(Thread.currentThread().getContextClassLoader()));

    connect(service).send("who\n").expect("null true");
  }

  private Peer<String> peerOf(LineSocket client) throws Exception {
    client.send("hello\n");
    Held first = next(held);
    first.echo();
    return first.session().peer();
  }

  @Test
  void oneWaitersCancelReachesNoOther() throws Exception {
    LineSocket client = connect(holding(LINES));
    Peer<String> peer = peerOf(client);
    List<CompletableFuture<Void>> kept = new ArrayList<>();
    for (int i = 0; i < COUNT; i++) {
      kept.add(peer.closed());
      peer.closed().cancel(false);
    }
    client.close();

    for (CompletableFuture<Void> future : kept) {
      assertThat(get(future)).isNull();
    }
  }

  @Test
  void aLongConnectionKeepsTheFuturesThatHaveStagesAndLetsTheOthersGo() throws Exception {
    LineSocket client = connect(holding(LINES));
    Peer<String> peer = peerOf(client);
    CountDownLatch heard = new CountDownLatch(4);
    var _ = peer.closed().thenRun(heard::countDown);
    CompletableFuture<Void> second = peer.closed();
    var _ = CompletableFuture.allOf(peer.closed(), second).thenRun(heard::countDown);
    List<CompletableFuture<Void>> late = new ArrayList<>(List.of(peer.closed(), peer.closed()));
    List<WeakReference<?>> dropped = new ArrayList<>();
    for (int i = 0; i < 10 * COUNT; i++) {
      CompletableFuture<Void> closed = peer.closed();
      CompletableFuture<Void> winner = new CompletableFuture<>();
      var _ =
          i % 2 == 0
              ? CompletableFuture.anyOf(closed, winner)
              : closed.runAfterEither(winner, () -> {});
      winner.complete(null);
      dropped.add(new WeakReference<>(closed));
    }
    var _ = late.removeLast().thenRun(heard::countDown);
    var _ =
        CompletableFuture.completedFuture(null)
            .thenCompose(_ -> late.removeLast())
            .thenRun(heard::countDown);

    until(
        "the futures without stages are collected",
        () -> {
          System.gc();
          return dropped.stream().filter(it -> !it.refersTo(null)).count() < COUNT;
        });
    client.close();
    assertThat(heard.await(Waits.PATIENCE_SECONDS, SECONDS)).isTrue();
  }
}

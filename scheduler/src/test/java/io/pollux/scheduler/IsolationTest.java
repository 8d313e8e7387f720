package io.pollux.scheduler;

import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.next;
import static io.pollux.testing.Waits.until;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.testing.LineSocket;
import io.pollux.testing.Waits;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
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

  interface Action {
    boolean run();
  }

  /** The ways to have something run after a shared future. */
  @SuppressWarnings("ImmutableEnumChecker") // the functions have no state
  enum Use {
    APPLY((shared, action) -> shared.thenApply(_ -> action.run())),
    ACCEPT((shared, action) -> shared.thenAccept(_ -> action.run())),
    RUN((shared, action) -> shared.thenRun(action::run)),
    HANDLE((shared, action) -> shared.handle((_, _) -> action.run())),
    WHEN_COMPLETE((shared, action) -> shared.whenComplete((_, _) -> action.run())),
    COPY((shared, action) -> shared.copy().thenRun(action::run)),
    ALL_OF_COPY((shared, action) -> CompletableFuture.allOf(shared.copy()).thenRun(action::run)),
    MINIMAL(
        (shared, action) ->
            shared.minimalCompletionStage().thenRun(action::run).toCompletableFuture()),
    AFTER_RECOVERY((shared, action) -> shared.exceptionally(_ -> null).thenRun(action::run)),
    COMPOSE((shared, action) -> shared.thenCompose(_ -> completedFuture(action.run()))),
    COMPOSED((shared, action) -> done(shared).thenCompose(_ -> shared).thenRun(action::run)),
    COMBINE((shared, action) -> shared.thenCombine(done(shared), (_, _) -> action.run())),
    COMBINED((shared, action) -> done(shared).thenCombine(shared, (_, _) -> action.run())),
    BOTH((shared, action) -> shared.runAfterBoth(done(shared), action::run)),
    EITHER((shared, action) -> shared.runAfterEither(new CompletableFuture<>(), action::run));

    final BiFunction<CompletableFuture<?>, Action, CompletableFuture<?>> add;

    Use(BiFunction<CompletableFuture<?>, Action, CompletableFuture<?>> add) {
      this.add = add;
    }

    /** Returns a finished future of the same class. */
    private static CompletableFuture<String> done(CompletableFuture<?> like) {
      CompletableFuture<String> done = like.newIncompleteFuture();
      done.complete("");
      return done;
    }
  }

  @ParameterizedTest
  @EnumSource(Use.class)
  void theStagesOfASharedFutureHaveAThreadEach(Use use) throws Exception {
    Target<String, String> target = scheduler().target("127.0.0.1", holding(LINES).port(), LINES);
    LineSocket client = connect(holding(LINES));
    List<CompletableFuture<?>> futures = List.of(peerOf(client).closed(), target.request("a"));
    Queue<String> seen = new ConcurrentLinkedQueue<>();
    List<CompletableFuture<?>> stages = new ArrayList<>();
    for (CompletableFuture<?> shared : futures) {
      for (String name : List.of("ann", "bob", "cy")) {
        stages.add(use.add.apply(shared, () -> seen.add(swapUser(name))));
      }
    }
    next(held).echo();
    client.close();

    get(CompletableFuture.allOf(stages.toArray(CompletableFuture<?>[]::new)));
    assertThat(seen).hasSize(stages.size()).containsOnly("null");
  }

  @Test
  void aChainKeepsItsThreadUntilAnotherUserAddsToIt() throws Exception {
    Target<String, String> target = scheduler().target("127.0.0.1", holding(LINES).port(), LINES);
    CompletableFuture<String> chain =
        target.request("ann").thenApply(this::swapUser).thenApply(_ -> user.get());
    List<CompletableFuture<String>> others = new ArrayList<>();
    get(leaks.inBackground(() -> others.add(chain.thenApply(this::swapUser))));
    next(held).echo();

    assertThat(get(others.getFirst())).isEqualTo("null");
    assertThat(get(chain)).isEqualTo("ann");
  }

  @Test
  void siblingsHearOfAFailureAsItIsAndOnTheirOwnThreads() throws Exception {
    Target<String, String> target = scheduler().target("127.0.0.1", holding(LINES).port(), LINES);
    CompletableFuture<String> shared = target.request("a");
    List<CompletableFuture<String>> stages =
        IntStream.range(0, 3)
            .mapToObj(i -> shared.exceptionally(cause -> cause.getMessage() + swapUser("u" + i)))
            .toList();
    next(held);
    get(leaks.inBackground(() -> shared.completeExceptionally(new IOException("down, "))));

    assertThat(get(scheduler().all(ofSeconds(20), stages))).containsOnly("down, null");
  }

  @Test
  void aThreadThatWaitsRunsNoStageOfAnother() throws Exception {
    Target<String, String> target = scheduler().target("127.0.0.1", holding(LINES).port(), LINES);
    CompletableFuture<String> shared = target.request("a");
    CompletableFuture<String> stage = shared.thenApply(this::swapUser);
    CompletableFuture<String> waited = new CompletableFuture<>();
    Thread waiter =
        Thread.ofVirtual().unstarted(() -> waited.complete(swapUser("bob") + shared.join()));
    // This holds the completing thread up between waking the waiter and running the stage.
    var _ = shared.thenRunAsync(() -> {}, _ -> waited.join());
    waiter.start();
    until("it waits", () -> waiter.getState() == Thread.State.WAITING);
    next(held).echo();

    assertThat(get(waited)).isEqualTo("nulla");
    until("the stage has run", stage::isDone);
    assertThat(get(stage)).isEqualTo("null");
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

  @Test
  void theStagesOfASharedSleepOrEndHaveAThreadEach() throws Exception {
    Service service = holding(LINES);
    CompletableFuture<Void> sleep = scheduler().sleep(Duration.ofDays(1));
    List<CompletableFuture<String>> stages = new ArrayList<>();
    for (CompletableFuture<Void> shared : List.of(sleep, service.termination())) {
      for (String name : List.of("ann", "bob")) {
        stages.add(shared.thenApply(_ -> swapUser(name)));
      }
    }
    get(leaks.inBackground(() -> sleep.complete(null)));
    service.close();

    assertThat(get(scheduler().all(ofSeconds(20), stages))).containsOnly("null");
  }
}

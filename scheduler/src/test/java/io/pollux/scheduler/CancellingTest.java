package io.pollux.scheduler;

import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.next;
import static io.pollux.testing.Waits.until;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/** Cancelling through the stages of a call, and calls that are made side by side. */
class CancellingTest extends Fixture {
  private Target<String, String> target() throws IOException {
    return scheduler().client(LINES).target(holding(LINES).address());
  }

  @Test
  void aCallIsCancelledWithTheLastOfItsStages() throws Exception {
    Target<String, String> target = target();
    CompletableFuture<String> call = target.request("x");
    CompletableFuture<Integer> one = call.thenApply(String::length).thenApply(n -> n + 1);
    CompletableFuture<Void> other = call.thenRun(() -> {});
    next(held);
    one.cancel(false);
    assertThat(call).isNotDone();
    other.cancel(false);
    assertThat(call).isCancelled();
    until("its place is free", () -> target.pool.load() == 0);
  }

  @Test
  void aTimeoutReachesTheCallThatAComposedStageIsAt() throws Exception {
    Target<String, String> target = target();
    CompletableFuture<String> both =
        target.request("first").thenCompose(_ -> target.request("second"));
    next(held).echo();
    assertThat(next(held).line()).isEqualTo("second");
    assertThatThrownBy(() -> get(both.orTimeout(1, MILLISECONDS)))
        .hasCauseInstanceOf(TimeoutException.class);
    until("its place is free", () -> target.pool.load() == 0);
  }

  @Test
  void stagesInBetweenStillCleanUp() throws Exception {
    Target<String, String> target = target();
    CompletableFuture<String> inTransaction =
        target
            .pin()
            .thenCompose(pinned -> pinned.request("x").whenComplete((_, _) -> pinned.close()));
    next(held);
    inTransaction.cancel(false);
    until("its place is free", () -> target.pool.load() == 0);
  }

  @Test
  void aCallThatIsPartOfAllOfGoesOn() throws Exception {
    CompletableFuture<String> call = target().request("x");
    CompletableFuture<Void> all = CompletableFuture.allOf(call);
    call.thenApply(String::length).cancel(false);
    assertThat(call).isNotDone();
    next(held).echo();
    get(all);
  }

  @Test
  void aCopyLeavesItsCallAlone() throws Exception {
    CompletableFuture<String> call = target().request("shared");
    call.copy().cancel(false);
    next(held).echo();
    assertThat(get(call)).isEqualTo("shared");
  }

  @Test
  void allGivesResultsInOrderOrCancelsTheRest() throws Exception {
    Target<String, String> target = target();
    CompletableFuture<List<String>> all =
        scheduler().all(ofDays(1), List.of(target.request("a"), target.request("b")));
    List.of(next(held), next(held)).forEach(Held::echo);
    assertThat(get(all)).containsExactly("a", "b");

    CompletableFuture<String> slow = target.request("slow");
    CompletableFuture<String> refused = scheduler().client(LINES).target(closedPort()).request("x");
    assertThat(failureOf(scheduler().all(ofDays(1), List.of(slow, refused))))
        .hasMessageContaining("ECONNREFUSED");
    until("the other is cancelled", slow::isCancelled);

    CompletableFuture<String> late = target.request("late");
    assertThatThrownBy(() -> get(scheduler().all(ofMillis(20), List.of(late))))
        .hasCauseInstanceOf(TimeoutException.class);
    until("it is cancelled", late::isCancelled);
  }

  @Test
  void theFirstToSucceedOutlastsFailures() throws Exception {
    Target<String, String> broken = scheduler().client(LINES).target(closedPort());
    Target<String, String> target = target();
    CompletableFuture<String> slow = target.request("slow");
    next(held);
    CompletableFuture<String> refused = broken.request("x");
    CompletableFuture<String> first =
        scheduler().firstToSucceed(ofDays(1), List.of(refused, slow, target.request("quick")));
    failureOf(refused);
    next(held).echo();
    assertThat(get(first)).isEqualTo("quick");
    until("the other is cancelled", slow::isCancelled);

    assertThatThrownBy(
            () ->
                get(
                    scheduler()
                        .firstToSucceed(
                            ofDays(1), List.of(broken.request("x"), broken.request("y")))))
        .hasMessageContainingAll("all 2 calls failed", "ECONNREFUSED");
  }
}

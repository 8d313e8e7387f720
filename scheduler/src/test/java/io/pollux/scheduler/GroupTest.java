package io.pollux.scheduler;

import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.next;
import static io.pollux.testing.Waits.until;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GroupTest extends Fixture {
  @Test
  void loadFollowsCapacityAndTiesGoToAWarmMember() throws Exception {
    Target<String, String> small =
        scheduler().client(LINES).maxConnections(2).target(holding(LINES).address());
    Target<String, String> large =
        scheduler().client(LINES).maxConnections(6).target(holding(LINES).address());
    TargetGroup<String, String> group = scheduler().group(List.of(small, large));
    get(large.warmUp(1));
    for (int i = 0; i < 4; i++) {
      CompletableFuture<String> call = group.request("x");
      next(held).echo();
      get(call);
    }
    assertThat(small.stats().connections()).isZero();

    List<CompletableFuture<String>> calls =
        Stream.generate(() -> group.request("x")).limit(8).toList();
    assertThat(calls).noneMatch(Future::isDone);
    assertThat(List.of(small.pool.load(), large.pool.load())).containsExactly(2, 6);
  }

  @Test
  void failingMemberIsSetAsideAndOneRequestTestsItAfterItsCoolDown() throws Exception {
    InetSocketAddress address = closedPort();
    Target<String, String> broken = scheduler().client(LINES).target(address);
    Target<String, String> sound = scheduler().client(LINES).target(echoing(LINES).address());
    TargetGroup<String, String> group =
        scheduler().group(List.of(broken, sound)).setAsideAfter(2, ofMillis(300));
    until(
        "it is set aside",
        () -> {
          for (Future<String> call :
              Stream.generate(() -> group.request("never lost")).limit(8).toList()) {
            assertThat(get(call)).isEqualTo("never lost");
          }
          return group.membersSetAside().equals(List.of(broken));
        });

    scheduler().serveAsync(address, LINES, this::hold);
    letPass(400);
    CompletableFuture<String> trial = group.request("trial");
    Held tested = next(held);
    for (Future<String> call :
        Stream.generate(() -> group.request("elsewhere")).limit(8).toList()) {
      get(call);
    }
    assertThat(held).isEmpty();
    tested.echo();
    get(trial);
    assertThat(group.membersSetAside()).isEmpty();
  }

  @Test
  void lostRequestMovesOnOnlyIfItIsIdempotent() throws Exception {
    Mock mock = mock();
    TargetBuilder<String, String> client = scheduler().client(LINES.idempotentIf("get"::equals));
    for (String request : List.of("get", "set")) {
      TargetGroup<String, String> group = scheduler().group(List.of(client.target(mock.address())));
      CompletableFuture<String> call = group.request(request);
      group.add(client.target(echoing(LINES).address()));
      mock.accept().expect(request).close();
      assertThat(get(call.exceptionally(_ -> "lost")))
          .isEqualTo(request.equals("get") ? "get" : "lost");
    }
  }

  @Test
  void membersChangeUnderLoadAndNoRequestNotices() throws Exception {
    Service service = echoing(LINES);
    TargetBuilder<String, String> client = scheduler().client(LINES).maxConnections(4);
    TargetGroup<String, String> group =
        scheduler()
            .group(List.of(client.target(service.address()), client.target(service.address())));
    AtomicBoolean done = new AtomicBoolean();
    AtomicInteger answered = new AtomicInteger();
    List<Future<Void>> callers =
        Stream.generate(
                () ->
                    leaks.inBackground(
                        () -> {
                          while (!done.get()) {
                            assertThat(get(group.request("x"))).isEqualTo("x");
                            answered.incrementAndGet();
                          }
                        }))
            .limit(8)
            .toList();
    for (int i = 1; i <= 50; i++) {
      int wanted = 20 * i;
      until("more are answered", () -> answered.get() > wanted);
      Target<String, String> oldest = group.members().getFirst();
      group.add(client.target(service.address()));
      group.remove(oldest);
      oldest.close();
      get(oldest.termination());
    }
    done.set(true);
    for (Future<Void> caller : callers) {
      get(caller);
    }
  }

  @Test
  void groupWithNobodyToAnswerSaysSo() throws Exception {
    TargetGroup<String, String> group = scheduler().group(List.of());
    assertThat(failureOf(group.request("x"))).hasMessageContaining("no members");
    group.add(scheduler().client(LINES).target(closedPort()));
    group.add(scheduler().client(LINES).target(closedPort()));
    assertThat(failureOf(group.request("x"))).hasMessageContaining("ECONNREFUSED");
  }
}

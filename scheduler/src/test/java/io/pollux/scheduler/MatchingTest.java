package io.pollux.scheduler;

import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.next;
import static io.pollux.testing.Waits.until;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.testing.LineSocket;
import io.pollux.testing.Pace;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/** A client gives each request its own reply, and no other message. */
class MatchingTest extends Fixture {
  @Test
  void aGreetingIsNotTheFirstReply() throws Exception {
    Protocol<String, String> greets = LINES.withGreeting("welcome");
    Target<String, String> target = scheduler().client(greets).target(echoing(greets).address());
    assertThat(get(target.request("first"))).isEqualTo("first");
  }

  @Test
  void aConnectionWithHalfAPushUnreadIsNotLent() throws Exception {
    Mock mock = mock();
    Target<String, String> target =
        scheduler().client(LINES.pushIf(it -> it.startsWith("push"))).target(mock.address());
    CompletableFuture<String> reply = target.request("a");
    LineSocket first = mock.accept().expect("a").send("a\npush, cut o");
    get(reply);
    CompletableFuture<Lease> lease = target.lease(_ -> input -> input.readBytes(), ofSeconds(20));
    first.expectEnd();
    LineSocket second = mock.accept();
    get(lease).connection().write("lent\n");
    second.expect("lent");
  }

  @Test
  void pushesKeepAConnectionFromBeingIdle() throws Exception {
    Mock mock = mock();
    BlockingQueue<String> pushes = new LinkedBlockingQueue<>();
    Target<String, String> target =
        scheduler()
            .client(LINES.pushIf(_ -> true))
            .idleTimeout(ofMillis(600))
            .onPush(pushes::add)
            .target(mock.address());
    Pace pace = new Pace();
    get(target.warmUp(1));
    LineSocket server = mock.accept();
    for (int i = 0; i < 20; i++) {
      server.send("news\n");
      until(
          "it is heard or too late", () -> !pushes.isEmpty() || target.stats().connections() == 0);
      if (target.stats().connections() == 0) {
        pace.assertPausedFor(ofMillis(600), 2);
        return;
      }
      assertThat(next(pushes)).isEqualTo("news");
      pace.mark();
      letPass(50);
    }
    server.expectEnd();
  }

  @Test
  void aClosedMemberIsSetAsideAndCannotWarmUp() throws Exception {
    Target<String, String> closed = scheduler().client(LINES).target(echoing(LINES).address());
    TargetGroup<String, String> group =
        scheduler()
            .group(List.of(closed, scheduler().client(LINES).target(echoing(LINES).address())));
    closed.close();
    assertThat(group.membersSetAside()).containsExactly(closed);
    assertThat(get(group.request("a"))).isEqualTo("a");
    assertThat(failureOf(closed.warmUp(1))).hasMessageContaining("the target is closed");
  }

  @Test
  void theCallersOwnTimeoutCountsAgainstASilentMember() throws Exception {
    Target<String, String> silent = scheduler().client(LINES).target(holding(LINES).address());
    TargetGroup<String, String> group =
        scheduler().group(List.of(silent)).setAsideAfter(1, ofSeconds(60));
    CompletableFuture<String> reply = group.request("a");
    next(held);
    reply.completeExceptionally(new TimeoutException()); // as orTimeout does
    until("it is set aside", () -> group.membersSetAside().contains(silent));
  }
}

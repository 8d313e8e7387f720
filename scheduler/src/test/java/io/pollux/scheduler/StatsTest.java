package io.pollux.scheduler;

import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.next;
import static io.pollux.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.testing.LineSocket;
import io.pollux.testing.TimerHold;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;

/**
 * What services and targets say of themselves, with each of their limits just met and just passed.
 */
class StatsTest extends Fixture {
  private static List<Integer> counts(RequestStats stats) {
    return List.of(stats.connections(), stats.inFlight(), stats.waiting());
  }

  private static Map<String, Long> failures(RequestStats stats) {
    Map<String, Long> happened = new HashMap<>(stats.failures());
    happened.values().removeIf(count -> count == 0);
    return happened;
  }

  @Test
  void targetCountsPlacesWaitersAndEachKindOfFailure() throws Exception {
    TimerHold timers = holdTimers();
    Target<String, String> target =
        scheduler()
            .client(PIPELINED)
            .maxConnections(2)
            .maxPerConnection(2)
            .maxWaiting(2)
            .target(holding(PIPELINED).address());
    var placed = Stream.generate(() -> target.request("placed")).limit(4).toList();
    List<Held> all = List.of(next(held), next(held), next(held), next(held));
    var cancelled = target.request("cancelled");
    var late = target.request("late", Duration.ofSeconds(1));
    assertThat(failureOf(target.request("one too many"))).hasMessageContaining("maxWaiting (2)");
    assertThat(counts(target.stats())).containsExactly(2, 4, 2);
    cancelled.cancel(false);
    timers.release();
    failureOf(late);
    all.forEach(Held::echo);
    get(CompletableFuture.allOf(placed.toArray(CompletableFuture<?>[]::new)));
    assertThat(counts(target.stats())).containsExactly(2, 0, 0);
    assertThat(target.stats().replies()).isEqualTo(4);
    assertThat(failures(target.stats()))
        .isEqualTo(Map.of("queue", 1L, "queue-timeout", 1L, "cancelled", 1L));
  }

  @Test
  void groupMemberCountsAnAttemptThatAnotherMadeGood() throws Exception {
    Target<String, String> dead = scheduler().client(LINES).target(closedPort());
    TargetGroup<String, String> group =
        scheduler()
            .group(List.of(dead, scheduler().client(LINES).target(echoing(LINES).address())));
    assertThat(get(group.request("a"))).isEqualTo("a");
    assertThat(failures(dead.stats())).isEqualTo(Map.of("connect", 1L));
  }

  @Test
  void serviceCountsWhatWaitsAndEachKindOfFailure() throws Exception {
    Service service =
        scheduler()
            .service(Protocols.lines(8))
            .maxConnections(2)
            .maxUnfinished(1)
            .receiveTimeout(Duration.ofMillis(100))
            .errorReply(_ -> "error")
            .badRequestReply(_ -> "bad")
            .serveAsync(ANY_PORT, this::hold);
    for (String bad : List.of("far too long\n", "slow")) {
      try (LineSocket client = connect(service)) {
        client.send(bad).expect("bad").expectEnd();
      }
    }
    until("both have gone", () -> service.stats().connections() == 0);
    LineSocket first = connect(service).send("first\n");
    Held running = next(held);
    connect(service).send("second\n");
    until("the second waits", () -> counts(service.stats()).equals(List.of(2, 1, 1)));
    running.session().fail(new IOException("broken"));
    leaks.nextError();
    first.expect("error");
    next(held).echo();
    assertThat(service.stats().name()).isEqualTo("127.0.0.1:" + service.port());
    assertThat(service.stats().replies()).isEqualTo(2);
    connect(service);
    until(
        "one is evicted",
        () ->
            failures(service.stats())
                .equals(
                    Map.of(
                        "bad-request", 1L, "receive-timeout", 1L, "handler", 1L, "evicted", 1L)));
  }

  @Test
  void flightRecorderHearsOfAWaitForAConnection() throws Exception {
    TimerHold timers = holdTimers();
    Target<String, String> target =
        scheduler().client(LINES).maxConnections(1).target(holding(LINES).address());
    Path file = directory.resolve("recording.jfr");
    try (Recording recording = new Recording()) {
      recording.start();
      var _ = target.request("holds the connection");
      var waits = target.request("waits", Duration.ofMillis(300));
      Thread.sleep(150); // the wait to be recorded
      timers.release();
      failureOf(waits);
      recording.dump(file);
    }
    assertThat(RecordingFile.readAllEvents(file))
        .filteredOn(it -> it.getEventType().getName().equals("io.pollux.PoolWait"))
        .anyMatch(
            it ->
                it.getDuration().toMillis() >= 100
                    && it.getString("target").equals(target.toString()));
  }
}

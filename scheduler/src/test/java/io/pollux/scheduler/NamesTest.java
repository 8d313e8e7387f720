package io.pollux.scheduler;

import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.until;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pollux.core.Connection;
import io.pollux.core.ConnectionOptions;
import io.pollux.testing.TimerHold;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class NamesTest extends Fixture {
  private static final ConnectionOptions DEFAULTS = ConnectionOptions.defaults();

  @Test
  void busyClientFollowsAChangedName() throws Exception {
    AtomicReference<String> ip = new AtomicReference<>("127.0.0.1");
    use(builder().resolver(_ -> List.of(InetAddress.ofLiteral(ip.get()))));
    int port = scheduler().serve(ANY_PORT, LINES, (_, _) -> "old").port();
    scheduler().serve(new InetSocketAddress("127.0.0.2", port), LINES, (_, _) -> "new");
    Target<String, String> target =
        scheduler().client(LINES).maxLifetime(ofMillis(200)).target("db.test", port);
    assertThat(get(target.request(""))).isEqualTo("old");
    ip.set("127.0.0.2");
    until("the new address answers", () -> get(target.request("")).equals("new"));
  }

  @Test
  void everyAddressIsTriedAndEachFailureIsListed() throws Exception {
    use(
        builder()
            .resolver(
                _ -> List.of(InetAddress.ofLiteral("::1"), InetAddress.ofLiteral("127.0.0.1"))));
    Service service = echoing(LINES);
    assertThat(get(scheduler().target("db.test", service.port(), LINES).request("found")))
        .isEqualTo("found");
    assertThat(
            get(scheduler().connect("db.test", service.port(), DEFAULTS, _ -> _ -> {}))
                .remoteAddress())
        .isEqualTo(service.address());
    int closed = closedPort().getPort();
    assertThat(failureOf(scheduler().target("db.test", closed, LINES).request("")))
        .hasMessageContainingAll("[0:0:0:0:0:0:0:1]:" + closed, "127.0.0.1:" + closed);
  }

  @Test
  void slowLookUpsAreMergedBoundedAndStarveNeitherFilesNorLiterals() throws Exception {
    List<String> asked = new CopyOnWriteArrayList<>();
    use(
        builder()
            .lookUpTimeout(ofDays(1))
            .resolver(
                host -> {
                  asked.add(host);
                  new CountDownLatch(1).await();
                  return List.of();
                }));
    int port = echoing(LINES).port();
    List<CompletableFuture<Connection>> attempts =
        IntStream.range(0, 2 * (16 + 1024))
            .mapToObj(
                i -> scheduler().connect("host" + i / 2 + ".test", port, DEFAULTS, _ -> _ -> {}))
            .toList();
    assertThatThrownBy(
            () -> get(scheduler().connect("one-more.test", port, DEFAULTS, _ -> _ -> {})))
        .hasMessageContaining("1024 look-ups are waiting");

    try (FileChannel file =
        get(scheduler().files().open(Files.writeString(directory.resolve("small"), "prompt")))) {
      assertThat(get(scheduler().files().read(file, 0, 100))).asString().isEqualTo("prompt");
    }
    assertThat(get(scheduler().target("127.0.0.1", port, LINES).request("literal")))
        .isEqualTo("literal");
    until("the threads are all taken", () -> asked.size() == 16);
    assertThat(asked).doesNotHaveDuplicates();
    assertThat(attempts).noneMatch(Future::isDone);
    scheduler().close();
    until(
        "all have failed",
        () -> attempts.stream().allMatch(CompletableFuture::isCompletedExceptionally));
  }

  @Test
  void unknownOrLateNameIsNamed() throws Exception {
    useHoldable(
        builder()
            .lookUpTimeout(ofMillis(500))
            .resolver(
                host -> {
                  new CountDownLatch(host.startsWith("late") ? 1 : 0).await();
                  throw new UnknownHostException(host + " is not known");
                }));
    TimerHold timers = holdTimers();
    assertThat(failureOf(scheduler().target("no.test", 1, LINES).request("")))
        .hasMessageContainingAll("no.test:1", "NAME", "not known");
    timers.release();
    assertThat(failureOf(scheduler().target("late.test", 1, LINES).request("")))
        .hasMessageContaining("lookUpTimeout (500 ms)");
  }
}

package io.pollux.scheduler;

import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.next;
import static io.pollux.testing.Waits.until;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.testing.LineSocket;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SubscriptionTest extends Fixture {
  private static final Protocol<String, String> NEWS =
      PIPELINED.pushIf(line -> line.startsWith("!")).withLogin(server -> server.request("login"));

  private final BlockingQueue<String> pushes = new LinkedBlockingQueue<>();
  private final BlockingQueue<Throwable> losses = new LinkedBlockingQueue<>();

  private Subscription.Builder<String, String> subscription(Target<String, String> target) {
    return target
        .subscription()
        .setup(
            connection -> {
              connection.request("subscribe").get();
              connection.release(); // out of habit, and to no effect
            })
        .onLoss(losses::add)
        .backOff(ofMillis(2), ofMillis(20));
  }

  private static LineSocket admit(Mock mock) throws IOException {
    return mock.accept().expect("login").send("in\n").expect("subscribe").send("ok\n");
  }

  @Test
  void itLogsInAndSubscribesAgainAfterEachLoss() throws Exception {
    Mock mock = mock();
    Subscription<String, String> news =
        subscription(scheduler().client(NEWS).target(mock.address())).start(pushes::add);
    for (int i = 0; i < 3; i++) {
      admit(mock).send("!" + i + "\n").close();
      assertThat(next(pushes)).isEqualTo("!" + i);
      assertThat(next(losses)).isInstanceOf(IOException.class);
    }
    assertThat(failureOf(news.request("more")))
        .hasMessageContaining("no connection now: the peer closed");
    CompletableFuture<Void> connected = news.connected();
    assertThat(connected).isNotDone();
    LineSocket server = admit(mock);
    get(connected);
    assertThat(news.isConnected()).isTrue();
    get(news.send("one way"));
    server.expect("one way");
    CompletableFuture<String> more = news.request("more");
    server.expect("more").send("fine\n");
    assertThat(get(more)).isEqualTo("fine");

    news.close();
    get(news.termination());
    assertThat(failureOf(news.connected())).hasMessageContaining("no connection");
    server.expectEnd();
    assertThat(losses).isEmpty();
  }

  @Test
  void anErrorFromOnLossIsReportedAndEndsNothing() throws Exception {
    Mock mock = mock();
    Subscription<String, String> news =
        subscription(scheduler().client(NEWS).target(mock.address()))
            .onLoss(
                _ -> {
                  throw new AssertionError("as asked");
                })
            .start(pushes::add);
    admit(mock).close();
    assertThat(leaks.nextError()).hasMessage("as asked");
    admit(mock).send("!back\n");
    assertThat(next(pushes)).isEqualTo("!back");
    news.close();
    get(news.termination());
  }

  @Test
  void aServerThatIgnoresAHeartbeatIsLeft() throws Exception {
    Mock mock = mock();
    leaks.closeLater(
        subscription(scheduler().client(NEWS).target(mock.address()))
            .heartbeat("ping", ofMillis(400))
            .start(pushes::add));
    admit(mock).expect("ping").send("pong\n").expect("ping");
    assertThat(next(losses)).hasMessageContaining("deadline");
    admit(mock).send("!back\n");
    assertThat(next(pushes)).isEqualTo("!back");
  }

  @Test
  void itOutlivesThePoolsIdleTimeAndLifetime() throws Exception {
    Mock mock = mock();
    Target<String, String> target =
        scheduler()
            .client(NEWS)
            .idleTimeout(ofMillis(20))
            .maxLifetime(ofMillis(20))
            .target(mock.address());
    leaks.closeLater(subscription(target).start(pushes::add));
    LineSocket server = admit(mock);
    letPass(200);
    server.send("!still\n");
    assertThat(next(pushes)).isEqualTo("!still");
    assertThat(losses).isEmpty();
  }

  @Test
  void aRequestDuringTheSetUpIsSentAndTheGroupsEndEndsIt() throws Exception {
    Mock mock = mock();
    TargetGroup<String, String> group =
        scheduler().group(List.of(scheduler().client(NEWS).target(mock.address())));
    Subscription<String, String> news =
        group
            .subscription()
            .setup(connection -> connection.request("subscribe").get())
            .start(pushes::add);
    LineSocket server = mock.accept().expect("login").send("in\n").expect("subscribe");
    CompletableFuture<String> more = news.request("more");
    server.expect("more").send("ok\nfine\n");
    assertThat(get(more)).isEqualTo("fine");
    group.close();
    get(news.termination());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void itEndsWithItsTargetOrItsScheduler(boolean whole) throws Exception {
    Mock mock = mock();
    Target<String, String> target = scheduler().client(NEWS).target(mock.address());
    Subscription<String, String> news = subscription(target).start(pushes::add);
    admit(mock);
    until("it is connected", news::isConnected);
    if (whole) {
      scheduler().close();
    } else {
      target.close();
    }
    until("it has no connection", () -> !news.isConnected());
    get(target.termination());
    assertThat(losses).isEmpty();
  }
}

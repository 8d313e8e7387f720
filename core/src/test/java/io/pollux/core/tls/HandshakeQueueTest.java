package io.pollux.core.tls;

import static io.pollux.testing.Waits.next;
import static io.pollux.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.core.Listener;
import io.pollux.core.Loops;
import io.pollux.core.Peer;
import io.pollux.core.Variant;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** More hellos than a loop can answer. The test runs the slow work, one task at a time. */
@ParameterizedClass
@EnumSource(
    value = Variant.class,
    names = {"TLS_PLAIN", "TLS_OPENSSL_PLAIN"})
class HandshakeQueueTest extends TlsSuite {
  private static final int COMPUTING = 16;

  private final BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();

  @Test
  void clientBehindABacklogGoesFirstAndTheRestFollow() throws Exception {
    Listener listener = listenWithTasksHeld();
    List<Peer> backlog = sendHellos(listener, 200);
    Peer latest = sendHellos(listener, 1).getFirst();
    for (int i = 0; i < COMPUTING + 1; i++) {
      next(tasks).run();
    }
    until("the latest is answered", () -> latest.channel.socket().getInputStream().available() > 0);
    for (int i = COMPUTING; i < backlog.size(); i++) {
      next(tasks).run();
    }
    for (Peer peer : backlog) {
      assertThat(peer.in.read()).as("a handshake record").isEqualTo(22);
    }
    assertThat(handshakeFailures).isEmpty();
  }

  @Test
  void fullQueueEndsItsOldest() throws Exception {
    Listener listener = listenWithTasksHeld();
    sendHellos(listener, COMPUTING);
    Peer oldest = sendHellos(listener, 1).getFirst();
    sendHellos(listener, 4095);
    assertThat(handshakeFailures).isEmpty();
    sendHellos(listener, 1);
    assertThat(next(handshakeFailures))
        .hasMessageContainingAll(":" + oldest.channel.socket().getLocalPort(), "4096 newer");
    assertThat(handshakeFailures).isEmpty();
  }

  private Listener listenWithTasksHeld() throws IOException {
    return listen(
        server("localhost").handshakeTimeout(Duration.ofDays(1)).handshakeExecutor(tasks::add),
        ECHO);
  }

  /** Returns once the loop has read them. */
  private List<Peer> sendHellos(Listener listener, int count) throws Exception {
    byte[] hello = clientHello();
    List<Peer> peers = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      peers.add(connectInTheClear(listener));
      peers.getLast().send(hello);
    }
    Loops.assertSleeps(loop());
    return peers;
  }
}

package io.pollux.scheduler;

import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.core.Input;
import io.pollux.core.Output;
import io.pollux.testing.LineSocket;
import io.pollux.testing.Pace;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A protocol of lines in which a line of {@code ping} is skipped. */
class HeartbeatTest extends Fixture {
  private final AtomicInteger heartbeats = new AtomicInteger();
  private final Protocol<String, String> protocol = Protocol.of(Skipping::new);

  private final class Skipping implements Codec<String, String> {
    private boolean skipped;

    @Override
    public String decode(Input input) {
      String line = input.readLine();
      skipped = "ping".equals(line);
      heartbeats.addAndGet(skipped ? 1 : 0);
      return skipped ? null : line;
    }

    @Override
    public boolean isBetweenMessages() {
      return skipped;
    }

    @Override
    public void encode(String line, Output output) {
      output.write(line).writeByte('\n');
    }
  }

  @Test
  void anIdleClientKeepsItsConnectionThroughHeartbeats() throws Exception {
    Mock mock = mock();
    Target<String, String> target = scheduler().client(protocol).target(mock.address());
    var first = target.request("a");
    LineSocket server = mock.accept().expect("a").send("ping\nA\nping\n");
    assertThat(get(first)).isEqualTo("A");
    until("both are skipped", () -> heartbeats.get() == 2);
    server.send("ping\n");
    until("the third is skipped", () -> heartbeats.get() == 3);

    var second = target.request("b");

    server.expect("b").send("B\n");
    assertThat(get(second)).isEqualTo("B");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void heartbeatsPutTheIdleTimeoutOff(boolean atService) throws Exception {
    Duration idle = Duration.ofMillis(300);
    Pace pace = new Pace();
    LineSocket peer;
    Callable<Integer> connections;
    if (atService) {
      Service service =
          scheduler().service(protocol).idleTimeout(idle).serve(ANY_PORT, (line, _) -> line);
      peer = connect(service);
      connections = () -> service.stats().connections();
    } else {
      Mock mock = mock();
      Target<String, String> target =
          scheduler().client(protocol).idleTimeout(idle).target(mock.address());
      get(target.warmUp(1));
      peer = mock.accept();
      connections = () -> target.stats().connections();
    }

    for (int sent = 1; sent <= 20; sent++) {
      int expected = sent;
      peer.send("ping\n");
      letPass(30);
      until(
          "it is skipped, or too late",
          () -> heartbeats.get() == expected || connections.call() == 0);
      if (connections.call() == 0) {
        pace.assertPausedFor(idle, 2);
        return;
      }
      pace.mark();
    }
    peer.expectEnd();
  }
}

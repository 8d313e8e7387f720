package io.pollux.core;

import static io.pollux.testing.Waits.on;
import static io.pollux.testing.Waits.until;
import static java.time.Duration.ofDays;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a connection costs in heap, while it works and while it is idle. */
@ParameterizedClass
@EnumSource(value = Variant.class, mode = EnumSource.Mode.MATCH_ALL, names = "TCP_.*")
class FootprintTest extends SocketSuite {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void echoMakesNoGarbageOnceWarm(boolean passedOn) throws Exception {
    byte[] copy = new byte[64];
    Listener listener =
        listen(
            options -> options.idleTimeout(ofDays(1)),
            passedOn
                ? ECHO
                : connection ->
                    input -> {
                      input.read(copy, 0, 64);
                      connection.write(copy);
                    });
    List<Peer> peers = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      peers.add(connect(listener));
    }
    Thread thread = on(loop(), Thread::currentThread);
    until(
        "8,000 echoes allocate nothing",
        () -> {
          long before = Loops.allocatedBytes(thread);
          for (int round = 0; round < 1000; round++) {
            for (Peer peer : peers) {
              peer.send(new byte[64]);
            }
            for (Peer peer : peers) {
              peer.in.skipNBytes(64);
            }
          }
          return Loops.allocatedBytes(thread) == before;
        });
  }
}

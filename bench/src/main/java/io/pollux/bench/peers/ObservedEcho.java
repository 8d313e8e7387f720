package io.pollux.bench.peers;

import io.pollux.core.Listener;
import io.pollux.core.LoopGroup;
import io.pollux.core.LoopOptions;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import jdk.jfr.Recording;

/**
 * Pollux's echo server. With {@code on} it has its watchdog, records its events, and gives its
 * stats ten times a second; with {@code off} it does none of that.
 */
public final class ObservedEcho {
  private ObservedEcho() {}

  public static void main(String[] args) throws Exception {
    boolean observed = args[0].equals("on");
    LoopGroup loops =
        LoopGroup.start(
            1,
            observed
                ? LoopOptions.defaults()
                : LoopOptions.builder().watchdog(Duration.ZERO).build());
    Listener listener =
        loops.listen(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            connection -> input -> connection.write(input));
    System.out.println("listening on " + listener.address());
    if (observed) {
      try (Recording recording = new Recording()) {
        recording.start();
        while (loops.next().stats().errors() == 0) {
          Thread.sleep(100);
        }
      }
      System.exit(1);
    }
  }
}

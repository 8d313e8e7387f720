package io.pollux.bench.peers;

import io.pollux.core.EventLoop;
import io.pollux.core.Listener;
import io.pollux.core.LoopGroup;
import io.pollux.core.LoopOptions;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import jdk.jfr.Recording;

/**
 * Pollux's echo server, with no flags to parse. With {@code observed} it records its events and
 * gives its stats ten times a second; with {@code unobserved} it does not even have its watchdog.
 */
public final class PolluxEcho {
  private PolluxEcho() {}

  public static void main(String[] args) throws Exception {
    LoopGroup loops =
        LoopGroup.start(
            1,
            args[0].equals("unobserved")
                ? LoopOptions.builder().watchdog(Duration.ZERO).build()
                : LoopOptions.defaults());
    Listener listener =
        loops.listen(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            connection -> input -> connection.write(input));
    System.out.println("listening on " + listener.address());
    if (args[0].equals("observed")) {
      observe(loops.next());
    }
  }

  private static void observe(EventLoop loop) throws InterruptedException {
    try (Recording recording = new Recording()) {
      recording.start();
      while (loop.stats().errors() == 0) {
        Thread.sleep(100);
      }
    }
    System.exit(1);
  }
}

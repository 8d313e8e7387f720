package io.pollux.bench.loads;

import io.pollux.core.EventLoop;
import io.pollux.core.LoopOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;

/** Traffic that goes on until its loop is closed. */
public interface Load {
  void start(EventLoop loop, InetSocketAddress server, Tally tally) throws Exception;

  /** Whether it can be left standing between turns. If not, each turn starts it afresh. */
  default boolean canPause() {
    return true;
  }

  static InetSocketAddress freeAddress() throws IOException {
    try (ServerSocket trial = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return (InetSocketAddress) trial.getLocalSocketAddress();
    }
  }

  /** Returns a loop for a load, which drops its connections when it is closed. */
  static EventLoop newLoop(Tally tally) {
    return EventLoop.create(
        LoopOptions.builder()
            .onError((_, cause) -> tally.fail(cause))
            .shutdownTimeout(Duration.ZERO)
            .build());
  }
}

package io.pollux.bench.loads;

import io.pollux.core.EventLoop;
import io.pollux.core.LoopOptions;
import java.net.InetSocketAddress;
import java.time.Duration;

/** Traffic that goes on until its loop is closed. */
public interface Load {
  void start(EventLoop loop, InetSocketAddress server, Tally tally) throws Exception;

  /** Returns a loop for a load, which drops its connections when it is closed. */
  static EventLoop newLoop(Tally tally) {
    return EventLoop.create(
        LoopOptions.builder()
            .onError((_, cause) -> tally.fail(cause))
            .shutdownTimeout(Duration.ZERO)
            .build());
  }
}

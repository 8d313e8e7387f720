package io.pollux.bench;

import io.pollux.bench.loads.Load;
import io.pollux.bench.loads.Tally;
import io.pollux.core.EventLoop;
import java.time.Duration;
import org.HdrHistogram.Histogram;

/** What one contender did in one round. */
record Turn(long replies, long cpuNanos, long wallNanos, Histogram latencyNanos) {
  private static final Duration RAMP_UP = Duration.ofMillis(300);

  /** Puts the load on the server, from fresh connections. */
  static Turn take(Child server, Load load, Duration length) throws Exception {
    Tally tally = new Tally();
    try (EventLoop loop = Load.newLoop(tally)) {
      load.start(loop, server.address(), tally);
      tally.awaitReady(loop);
      loop.runFor(RAMP_UP);
      tally.reset();
      long cpuBefore = server.cpuNanos();
      long start = System.nanoTime();
      loop.runFor(length);
      long wallNanos = System.nanoTime() - start;
      Histogram latencies = tally.latencies();
      return new Turn(
          latencies.getTotalCount(), server.cpuNanos() - cpuBefore, wallNanos, latencies);
    }
  }

  double repliesPerSecond() {
    return replies * 1e9 / wallNanos;
  }

  double cpuMicrosPerReply() {
    return cpuNanos / 1e3 / replies;
  }
}

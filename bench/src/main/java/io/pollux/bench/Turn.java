package io.pollux.bench;

import org.HdrHistogram.Histogram;

/** What one contender did in one round. */
record Turn(long replies, long cpuNanos, long wallNanos, Histogram latencyNanos) {

  double repliesPerSecond() {
    return replies * 1e9 / wallNanos;
  }

  double cpuMicrosPerReply() {
    return cpuNanos / 1e3 / replies;
  }
}

package io.pollux.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Times the steps of steady traffic. No test can promise that a timeout never fires, since the
 * machine may pause; it can show that one fires only after a gap of its length.
 */
public final class Pace {
  private final List<Long> marksNanos = new ArrayList<>(List.of(System.nanoTime()));

  /** Notes that a step has had its effect. */
  public void mark() {
    marksNanos.add(System.nanoTime());
  }

  /**
   * Fails unless a run of {@code steps} took as long as {@code timeout}, counting the one under
   * way. Where each step puts the timeout off, the gap from one to the next lies within two.
   */
  public void assertPausedFor(Duration timeout, int steps) {
    mark();
    long longestNanos =
        IntStream.range(0, marksNanos.size())
            .mapToLong(i -> marksNanos.get(i) - marksNanos.get(Math.max(0, i - steps)))
            .max()
            .orElseThrow();
    assertThat(Duration.ofNanos(longestNanos))
        .as("the longest gap in traffic that timed out")
        .isGreaterThanOrEqualTo(timeout);
  }
}

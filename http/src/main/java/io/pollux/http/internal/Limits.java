package io.pollux.http.internal;

import io.pollux.scheduler.internal.Durations;
import java.time.Duration;

/**
 * How large the parts of an incoming message may be, and how long a streamed body may stand still.
 */
public record Limits(
    int maxLineBytes, int maxHeadBytes, int maxBodyBytes, Duration progressTimeout) {
  public static final Limits DEFAULTS =
      new Limits(8 * 1024, 64 * 1024, 16 * 1024 * 1024, Duration.ofSeconds(60));

  public Limits {
    if (maxLineBytes < 1 || maxHeadBytes < 1) {
      throw new IllegalArgumentException("the limit on a line or a head must be positive");
    }
    if (maxBodyBytes < 0) {
      throw new IllegalArgumentException(
          "maxBodyBytes must not be negative, and is " + maxBodyBytes);
    }
    if (!progressTimeout.isPositive()) {
      throw new IllegalArgumentException(
          "progressTimeout must be positive, not " + progressTimeout);
    }
  }

  public long progressNanos() {
    return Durations.nanos(progressTimeout);
  }

  public Limits withLine(int bytes) {
    return new Limits(bytes, maxHeadBytes, maxBodyBytes, progressTimeout);
  }

  public Limits withHead(int bytes) {
    return new Limits(maxLineBytes, bytes, maxBodyBytes, progressTimeout);
  }

  public Limits withBody(int bytes) {
    return new Limits(maxLineBytes, maxHeadBytes, bytes, progressTimeout);
  }

  public Limits withProgress(Duration timeout) {
    return new Limits(maxLineBytes, maxHeadBytes, maxBodyBytes, timeout);
  }
}

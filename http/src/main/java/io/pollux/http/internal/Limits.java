package io.pollux.http.internal;

import io.pollux.core.internal.control.Checks;
import io.pollux.core.internal.control.Durations;
import java.time.Duration;

/**
 * How large the parts of an incoming message may be, and how long a streamed body may stand still.
 */
public record Limits(
    int maxLineBytes, int maxHeadBytes, int maxBodyBytes, Duration progressTimeout) {
  /** The largest array that every JVM gives. */
  public static final int WHOLE_BYTES_MAX = Integer.MAX_VALUE - 8;

  public static final Limits DEFAULTS =
      new Limits(8 * 1024, 64 * 1024, 16 * 1024 * 1024, Duration.ofSeconds(60));

  public Limits {
    Checks.atLeast(1, maxLineBytes, "maxLineBytes");
    Checks.atLeast(1, maxHeadBytes, "maxHeadBytes");
    Checks.atLeast(0, maxBodyBytes, "maxBodyBytes");
    Durations.positiveNanos(progressTimeout, "progressTimeout");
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

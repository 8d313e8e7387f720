package io.pollux.scheduler;

import io.pollux.scheduler.internal.CountedStats;
import java.util.Map;

/**
 * What a service or a target is doing. Immutable. It is taken while they work, so its values may be
 * a moment apart.
 *
 * @see Service#stats
 * @see Target#stats
 */
public abstract sealed class RequestStats permits CountedStats {
  /** For Pollux's own subclass. */
  protected RequestStats() {}

  /** Returns the address that is served, or that requests go to. */
  public abstract String name();

  /** Returns how many connections are open, and at a target those being opened as well. */
  public abstract int connections();

  /**
   * Returns how many requests are unfinished at a service, or how many requests and leases have
   * their place on a target's connections.
   */
  public abstract int inFlight();

  /**
   * Returns how many connections a full service has paused, or how many requests wait for a
   * target's.
   */
  public abstract int waiting();

  /**
   * Returns how many requests a service has ended, failed or not, or how many a target has got
   * through.
   */
  public abstract long replies();

  /** Returns how many HTTP/2 streams there have been. */
  public abstract long streams();

  /** Returns how many HTTP/2 streams are open. */
  public abstract int openStreams();

  /**
   * Returns how often each reason for failure has come about. Later versions may add reasons.
   *
   * <p>A service has {@code handler}, {@code bad-request}, {@code receive-timeout}, {@code evicted}
   * and {@code refused}, and an HTTP server also {@code handler-timeout}, {@code stream-reset} (by
   * the client), {@code stream-refused} and {@code flood}. A target has {@code cancelled}, and each
   * {@link Phase} in lower case, alone and followed by {@code -timeout}. It counts an attempt that
   * is then made again, too.
   */
  public abstract Map<String, Long> failures();

  /** Returns a line for a log. */
  @Override
  public String toString() {
    return name()
        + ": "
        + connections()
        + " connections, "
        + inFlight()
        + " in flight, "
        + waiting()
        + " waiting, "
        + replies()
        + " replies, failures "
        + failures().entrySet().stream().filter(it -> it.getValue() > 0).toList();
  }
}

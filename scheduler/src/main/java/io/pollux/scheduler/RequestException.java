package io.pollux.scheduler;

import java.io.IOException;
import java.io.Serial;
import org.jspecify.annotations.Nullable;

/**
 * A request that got no reply. The message names the target, the phase and any limit that was hit.
 */
public final class RequestException extends IOException {
  @Serial private static final long serialVersionUID = 1;

  /** The target's name. */
  private final String target;

  /** How far the request had come. */
  private final Phase phase;

  /** Whether its deadline passed. */
  private final boolean timeout;

  /** Makes one as Pollux does, for a test of your own handling. */
  public RequestException(
      String target, Phase phase, boolean timeout, String why, @Nullable Throwable cause) {
    super("request to " + target + " failed in phase " + phase + ": " + why, cause);
    this.target = target;
    this.phase = phase;
    this.timeout = timeout;
  }

  /** Returns the target that was tried last, as its {@code toString} gives it. */
  public String target() {
    return target;
  }

  /** Returns how far the request had come there. */
  public Phase phase() {
    return phase;
  }

  /**
   * Returns whether the request's deadline passed. If it was waiting for more of its own body then,
   * and not for the server, the cause is a {@link java.net.SocketTimeoutException}.
   */
  public boolean isTimeout() {
    return timeout;
  }
}

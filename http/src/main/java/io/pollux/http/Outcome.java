package io.pollux.http;

import io.pollux.http.internal.server.RealOutcome;
import org.jspecify.annotations.Nullable;

/**
 * The way in which a request at a server ended. Immutable.
 *
 * @see Request#ended
 */
public abstract sealed class Outcome permits RealOutcome {
  /** Only Pollux extends it. */
  protected Outcome() {}

  /** Returns the status that was sent, or zero if no response was begun. */
  public abstract int status();

  /** Returns how much of the response's body was sent. The client may not have read all that. */
  public abstract long bodyBytes();

  /** Returns why it ended. */
  public abstract Reason reason();

  /** Returns what went wrong; null exactly when the reason is {@link Reason#COMPLETED}. */
  public abstract @Nullable Throwable cause();

  /** Returns a line for a log. */
  @Override
  public abstract String toString();

  /** Why a request ended. Compare with {@code ==}. Later versions may add reasons. */
  public static final class Reason {
    /** The handler's response was all sent, whatever its status. */
    public static final Reason COMPLETED = new Reason("COMPLETED");

    /** The handler failed, and 500 was sent; or its response's body did, and was cut off. */
    public static final Reason HANDLER_FAILED = new Reason("HANDLER_FAILED");

    /** The handler's deadline passed, and 503 was sent. */
    public static final Reason HANDLER_TIMEOUT = new Reason("HANDLER_TIMEOUT");

    /** The request's body was malformed, too long or cut off. */
    public static final Reason BAD_REQUEST = new Reason("BAD_REQUEST");

    /** The client closed or reset its connection, or reset the stream. */
    public static final Reason CLIENT_LEFT = new Reason("CLIENT_LEFT");

    /** The client stopped sending the request or reading the response, until a timeout. */
    public static final Reason CLIENT_TIMEOUT = new Reason("CLIENT_TIMEOUT");

    /** The memory budget ended it. */
    public static final Reason MEMORY_BUDGET = new Reason("MEMORY_BUDGET");

    /** A shutdown's deadline ended it, or {@code Peer.abort} did. */
    public static final Reason ABORTED = new Reason("ABORTED");

    private final String name;

    private Reason(String name) {
      this.name = name;
    }

    /** Returns the constant's name, such as {@code CLIENT_LEFT}. */
    @Override
    public String toString() {
      return name;
    }
  }
}

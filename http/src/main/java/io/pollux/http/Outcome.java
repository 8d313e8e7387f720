package io.pollux.http;

import io.pollux.core.CloseReason;
import io.pollux.http.internal.BadMessage;
import io.pollux.http.internal.Status;
import io.pollux.http.internal.stream.ConnectionLost;
import io.pollux.http.internal.stream.OutOfBudget;
import java.net.SocketTimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * How a request at a server ended. Immutable.
 *
 * @see Request#ended
 */
public final class Outcome {
  private final int status;
  private final long bodyBytes;
  private final Reason reason;
  private final @Nullable Throwable cause;

  Outcome(int status, long bodyBytes, Reason reason, @Nullable Throwable cause) {
    this.status = status;
    this.bodyBytes = bodyBytes;
    this.reason = reason;
    this.cause = cause;
  }

  /** Returns the status that was sent, or zero if no response was begun. */
  public int status() {
    return status;
  }

  /** Returns how much of the response's body was sent. The client may not have read all that. */
  public long bodyBytes() {
    return bodyBytes;
  }

  /** Returns why it ended. */
  public Reason reason() {
    return reason;
  }

  /** Returns what went wrong; null exactly when the reason is {@link Reason#COMPLETED}. */
  public @Nullable Throwable cause() {
    return cause;
  }

  /** Returns a line for a log. */
  @Override
  public String toString() {
    return reason
        + ", status "
        + status
        + ", "
        + bodyBytes
        + " bytes"
        + (cause == null ? "" : ": " + cause);
  }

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

    static Reason ofRefusal(int status) {
      return status == Status.UNAVAILABLE
          ? MEMORY_BUDGET
          : status == 408 ? CLIENT_TIMEOUT : BAD_REQUEST;
    }

    static Reason ofLoss(Throwable cause) {
      return switch (cause) {
        case ConnectionLost lost -> ofClose(lost.reason);
        case BadMessage _ -> BAD_REQUEST;
        case SocketTimeoutException _ -> CLIENT_TIMEOUT;
        case OutOfBudget _ -> MEMORY_BUDGET;
        default -> CLIENT_LEFT;
      };
    }

    private static Reason ofClose(CloseReason why) {

      if (why == CloseReason.MEMORY_BUDGET) {
        return MEMORY_BUDGET;
      }
      if (why == CloseReason.STALL_TIMEOUT || why == CloseReason.IDLE_TIMEOUT) {
        return CLIENT_TIMEOUT;
      }
      return why == CloseReason.ABORTED || why == CloseReason.LOOP_STOPPED ? ABORTED : CLIENT_LEFT;
    }

    /** Returns the constant's name, such as {@code CLIENT_LEFT}. */
    @Override
    public String toString() {
      return name;
    }
  }
}

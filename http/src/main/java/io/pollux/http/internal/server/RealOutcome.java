package io.pollux.http.internal.server;

import io.pollux.core.CloseReason;
import io.pollux.http.Outcome;
import io.pollux.http.internal.BadMessage;
import io.pollux.http.internal.Status;
import io.pollux.http.internal.stream.ConnectionLost;
import io.pollux.http.internal.stream.OutOfBudget;
import java.net.SocketTimeoutException;
import org.jspecify.annotations.Nullable;

/** The implementation of {@link Outcome}. */
public final class RealOutcome extends Outcome {
  private final int status;
  private final long bodyBytes;
  private final Reason reason;
  private final @Nullable Throwable cause;

  RealOutcome(int status, long bodyBytes, Reason reason, @Nullable Throwable cause) {
    this.status = status;
    this.bodyBytes = bodyBytes;
    this.reason = reason;
    this.cause = cause;
  }

  @Override
  public int status() {
    return status;
  }

  @Override
  public long bodyBytes() {
    return bodyBytes;
  }

  @Override
  public Reason reason() {
    return reason;
  }

  @Override
  public @Nullable Throwable cause() {
    return cause;
  }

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

  static Reason reasonOfRefusal(int status) {
    return status == Status.UNAVAILABLE
        ? Reason.MEMORY_BUDGET
        : status == 408 ? Reason.CLIENT_TIMEOUT : Reason.BAD_REQUEST;
  }

  static Reason reasonOfLoss(Throwable cause) {
    return switch (cause) {
      case ConnectionLost lost -> reasonOfClose(lost.reason);
      case BadMessage _ -> Reason.BAD_REQUEST;
      case SocketTimeoutException _ -> Reason.CLIENT_TIMEOUT;
      case OutOfBudget _ -> Reason.MEMORY_BUDGET;
      default -> Reason.CLIENT_LEFT;
    };
  }

  private static Reason reasonOfClose(CloseReason why) {

    if (why == CloseReason.MEMORY_BUDGET) {
      return Reason.MEMORY_BUDGET;
    }
    if (why == CloseReason.STALL_TIMEOUT || why == CloseReason.IDLE_TIMEOUT) {
      return Reason.CLIENT_TIMEOUT;
    }
    return why == CloseReason.ABORTED || why == CloseReason.LOOP_STOPPED
        ? Reason.ABORTED
        : Reason.CLIENT_LEFT;
  }
}

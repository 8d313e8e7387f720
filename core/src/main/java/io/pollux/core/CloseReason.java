package io.pollux.core;

import static java.util.Objects.requireNonNull;

import io.pollux.core.internal.socket.CloseKind;
import java.util.EnumMap;
import java.util.Map;

/**
 * Why a connection ended. Compare with {@code ==}. Later versions may add reasons.
 *
 * @see ConnectionHandler#onClose
 */
public final class CloseReason {
  private static final Map<CloseKind, CloseReason> BY_KIND = new EnumMap<>(CloseKind.class);

  /** It was closed gracefully, or both sides ended their output. Nothing written was dropped. */
  public static final CloseReason FINISHED = new CloseReason(CloseKind.FINISHED);

  /** {@link Connection#abort} was called, or its connect was cancelled as it succeeded. */
  public static final CloseReason ABORTED = new CloseReason(CloseKind.ABORTED);

  /** A system call failed, most often because the peer reset the connection. */
  public static final CloseReason IO_FAILED = new CloseReason(CloseKind.IO_FAILED);

  /** Its handler threw an exception. */
  public static final CloseReason HANDLER_FAILED = new CloseReason(CloseKind.HANDLER_FAILED);

  /** A TLS handshake failed, or the peer sent an alert or a record that is not valid. */
  public static final CloseReason TLS_FAILED = new CloseReason(CloseKind.TLS_FAILED);

  /** The peer ended a TLS stream without {@code close_notify}, so its end may be missing. */
  public static final CloseReason TLS_TRUNCATED = new CloseReason(CloseKind.TLS_TRUNCATED);

  /** The handshake that {@link Connection#startTls} began took too long. */
  public static final CloseReason HANDSHAKE_TIMEOUT = new CloseReason(CloseKind.HANDSHAKE_TIMEOUT);

  /** No byte moved either way for the idle timeout. */
  public static final CloseReason IDLE_TIMEOUT = new CloseReason(CloseKind.IDLE_TIMEOUT);

  /** The peer took none of the waiting output for the stall timeout. */
  public static final CloseReason STALL_TIMEOUT = new CloseReason(CloseKind.STALL_TIMEOUT);

  /** A graceful close sent everything, but the peer did not finish within the close timeout. */
  public static final CloseReason CLOSE_TIMEOUT = new CloseReason(CloseKind.CLOSE_TIMEOUT);

  /** Its handler left more input unread than the limit allows. */
  public static final CloseReason INPUT_LIMIT = new CloseReason(CloseKind.INPUT_LIMIT);

  /** It was written to while its unsent output was over the limit. */
  public static final CloseReason OUTPUT_LIMIT = new CloseReason(CloseKind.OUTPUT_LIMIT);

  /** It was holding bytes up when the buffer budget ran short. */
  public static final CloseReason MEMORY_BUDGET = new CloseReason(CloseKind.MEMORY_BUDGET);

  /** It was still open when its loop terminated. */
  public static final CloseReason LOOP_STOPPED = new CloseReason(CloseKind.LOOP_STOPPED);

  private final CloseKind kind;

  private CloseReason(CloseKind kind) {
    this.kind = kind;
    BY_KIND.put(kind, this);
  }

  static CloseReason of(CloseKind kind) {
    return requireNonNull(BY_KIND.get(kind));
  }

  /** Returns the constant's name, such as {@code IDLE_TIMEOUT}. */
  @Override
  public String toString() {
    return kind.name();
  }
}

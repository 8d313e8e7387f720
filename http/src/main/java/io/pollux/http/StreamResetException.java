package io.pollux.http;

import io.pollux.http.internal.h2.ErrorCode;
import io.pollux.http.internal.h2.StreamReset;
import java.io.IOException;
import java.io.Serial;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The reset of an HTTP/2 stream. It is the cause of what fails when the peer resets one. A handler
 * that throws it, or a body that fails of it, resets its own stream with the same code. Over
 * HTTP/1.1 that resets the connection.
 */
public final class StreamResetException extends IOException {
  /** The request was not begun, so it can be sent again whatever its method. */
  public static final int REFUSED_STREAM = ErrorCode.REFUSED_STREAM;

  /** The stream is no longer wanted. */
  public static final int CANCEL = ErrorCode.CANCEL;

  @Serial private static final long serialVersionUID = 1;
  private static final int CAUSES_MAX = 8;

  /** The error code. */
  private final int code;

  /** Takes an error code of RFC 9113, section 7. */
  public StreamResetException(int code) {
    super("the stream was reset with " + ErrorCode.name(code));
    this.code = code;
  }

  /** Returns the error code. */
  public int code() {
    return code;
  }

  /** Returns a stream's cause as users see it. */
  static Throwable fromStream(Throwable cause) {
    return cause instanceof StreamReset reset ? new StreamResetException(reset.code) : cause;
  }

  /** Returns what to reset a stream with. NO_ERROR could pass a cut message off as whole. */
  static Throwable forStream(Throwable cause) {
    return Stream.iterate(cause, Objects::nonNull, Throwable::getCause)
        .limit(CAUSES_MAX)
        .flatMap(
            it ->
                it instanceof StreamResetException reset && reset.code != ErrorCode.NO_ERROR
                    ? Stream.<Throwable>of(new StreamReset(reset.code))
                    : Stream.empty())
        .findFirst()
        .orElse(cause);
  }
}

package io.pollux.http;

import io.pollux.http.internal.h2.ErrorCode;
import java.io.IOException;
import java.io.Serial;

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
}

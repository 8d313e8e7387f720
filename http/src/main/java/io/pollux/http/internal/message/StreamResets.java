package io.pollux.http.internal.message;

import io.pollux.http.StreamResetException;
import io.pollux.http.internal.h2.ErrorCode;
import java.io.IOException;

/** The code with which a failure resets its stream. */
public final class StreamResets {
  private static final int CAUSES_MAX = 8;

  private StreamResets() {}

  /** Returns what to reset a stream with. NO_ERROR could pass a cut message off as whole. */
  public static Throwable forStream(Throwable cause) {
    Throwable each = cause;
    for (int i = 0; i < CAUSES_MAX && each != null; i++, each = each.getCause()) {
      if (each instanceof StreamResetException reset && reset.code() != ErrorCode.NO_ERROR) {
        return reset;
      }
    }
    return cause instanceof StreamResetException
        ? new IOException(cause.getMessage(), cause)
        : cause;
  }
}

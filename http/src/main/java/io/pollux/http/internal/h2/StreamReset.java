package io.pollux.http.internal.h2;

import java.io.IOException;
import java.io.Serial;

/** A reset with its code: what a stream ends of if the peer resets it, or is to be reset with. */
public final class StreamReset extends IOException {
  @Serial private static final long serialVersionUID = 1;

  public final int code;

  public StreamReset(int code) {
    super("the stream was reset with " + ErrorCode.name(code));
    this.code = code;
  }

  /** A peer can cause many of these, and the stack would say nothing. */
  @Override
  public synchronized Throwable fillInStackTrace() {
    return this;
  }
}

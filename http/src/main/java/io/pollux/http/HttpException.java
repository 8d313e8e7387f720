package io.pollux.http;

import static java.util.Objects.requireNonNull;

import io.pollux.http.internal.Status;
import java.io.Serial;

/**
 * The exception that a handler, or what it calls, throws to answer with a status. The message is
 * sent to the client as plain text, and nothing is reported.
 */
public final class HttpException extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  /** From 400 to 599. */
  private final int status;

  /** Takes a status from 400 to 599. */
  public HttpException(int status, String message) {
    super(requireNonNull(message, "message"));
    if (status < 400 || status > Status.MAX) {
      throw new IllegalArgumentException(
          "the status of an error is from 400 to 599, not " + status);
    }
    this.status = status;
  }

  /** Returns the status to answer with. */
  public int status() {
    return status;
  }
}

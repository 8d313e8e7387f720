package io.pollux.http;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.pollux.core.Output;
import io.pollux.http.internal.BadMessage;
import io.pollux.http.internal.HttpDate;
import io.pollux.http.internal.Status;
import java.io.EOFException;
import java.net.SocketTimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A response as it is sent to one request.
 *
 * @param request null if it could not be read
 * @param last whether the connection closes afterwards
 */
record Answer(@Nullable RequestHead request, Response response, boolean last) {
  static final Answer CONTINUE =
      new Answer(null, new Response(100, Headers.NONE, Body.empty(), null), false);

  private static final byte[] CLOSE = "Connection: close\r\n".getBytes(US_ASCII);
  private static final byte[] KEEP_ALIVE = "Connection: keep-alive\r\n".getBytes(US_ASCII);
  private static final byte[] UPGRADE = "Connection: Upgrade\r\n".getBytes(US_ASCII);

  /** With {@code mustClose} false, the connection is kept if both sides and the framing allow. */
  static Answer to(RequestHead request, Response response, boolean mustClose) {
    Answer kept = new Answer(request, response, false);
    boolean last =
        response.successor == null
            && (mustClose
                || request.closes()
                || (response.headers().has(Field.CONNECTION)
                    && response.headers().lists(Field.CONNECTION.title, "close"))
                || (request.http10
                    && kept.sendsBody()
                    && response.body().declaredLength() == Body.UNKNOWN_LENGTH));
    return last ? new Answer(request, response, true) : kept;
  }

  /**
   * Returns the last word to a client that is at fault, or null if {@code cause} does not show
   * that.
   */
  static @Nullable Answer refusing(@Nullable RequestHead request, Throwable cause) {
    int status =
        switch (cause) {
          case BadMessage bad -> bad.status;
          case HttpException refused -> refused.status();
          case SocketTimeoutException _ -> 408;
          case EOFException _ -> 400;
          default -> 0;
        };
    return status == 0
        ? null
        : new Answer(request, Response.error(status, cause.getMessage()), true);
  }

  boolean sendsBody() {
    return response.status() != Status.RESET_CONTENT
        && !Status.isBodiless(request == null ? "" : request.method, response.status());
  }

  /** Returns whether {@link #writeTo} writes all of it. */
  boolean isWhole() {
    return response.body().inline() != null || !sendsBody();
  }

  boolean mayChunk() {
    return request == null || !request.http10;
  }

  /** Appends the head, and the body too if that is small. */
  void writeTo(Output output) {
    Headers headers = response.headers();
    Status.writeLine(response.status(), output);
    if (!headers.has(Field.DATE) && response.status() >= 200) {
      HttpDate.writeField(output);
    }
    (headers.has(Field.CONNECTION) ? headers.without(Field.CONNECTION.title) : headers)
        .writeTo(output);
    if (headers.has(Field.UPGRADE)) {
      output.write(UPGRADE);
    }
    if (last) {
      output.write(CLOSE);
    } else if (!mayChunk() && response.successor == null) {
      output.write(KEEP_ALIVE);
    }
    if (sendsBody()) {
      Framing.endHead(response.body(), mayChunk(), output);
    } else {
      Framing.endHead(lengthOfOmittedBody(), output);
    }
  }

  /** HEAD may say how long the body of a GET would be, which a proxy knows only from the header. */
  private long lengthOfOmittedBody() {
    if (response.status() == Status.RESET_CONTENT) {
      return 0;
    }
    if (response.successor != null
        || Status.isBodiless("GET", response.status())
        || request == null
        || !request.method.equals("HEAD")) {
      return Body.UNKNOWN_LENGTH;
    }
    if (!response.body().equals(Body.empty())) {
      return response.body().declaredLength();
    }
    String declared = response.header(Field.CONTENT_LENGTH.title);
    return declared != null && declared.matches("\\d{1,18}")
        ? Long.parseLong(declared)
        : Body.UNKNOWN_LENGTH;
  }
}

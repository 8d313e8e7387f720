package io.pollux.http;

import io.pollux.core.Output;
import java.util.Set;

/**
 * A request as a client sends it.
 *
 * @param streams whether its response is wanted as soon as the head of that has come
 */
record Question(Request request, boolean streams) {
  private static final Set<String> IDEMPOTENT =
      Set.of("GET", "HEAD", "OPTIONS", "TRACE", "PUT", "DELETE");
  private static final Set<String> EXPECT_NO_BODY =
      Set.of("GET", "HEAD", "OPTIONS", "TRACE", "DELETE");

  boolean isRepeatable() {
    return IDEMPOTENT.contains(request.method()) && request.body().isRepeatable();
  }

  boolean closes() {
    return request.headers().has(Field.CONNECTION)
        && request.headers().lists(Field.CONNECTION.title, "close");
  }

  /** Appends the head, and the body too if that is small. */
  void writeTo(String defaultHost, Output output) {
    output.write(request.method()).writeByte(' ').write(request.target()).write(" HTTP/1.1\r\n");
    if (!request.headers().has(Field.HOST)) {
      output.write("Host: ").write(defaultHost).write("\r\n");
    }
    request.headers().writeTo(output);
    Body body = request.body();
    if (body.length() == 0 && body.inline() != null && EXPECT_NO_BODY.contains(request.method())) {
      Framing.endHead(Body.UNKNOWN_LENGTH, output);
    } else {
      Framing.endHead(body, true, output);
    }
  }
}

package io.pollux.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.regex.Pattern;

/** One server-sent event. Immutable, and encoded once however many streams send it. */
public final class ServerEvent {
  private static final Pattern LINE_BREAK = Pattern.compile("\r\n|[\r\n]");

  final String data;
  final byte[] encoded;

  /** The lines that come before the data. Of two with one name, a browser takes the later. */
  private final String fields;

  private ServerEvent(String fields, String data) {
    this.fields = fields;
    this.data = data;
    encoded =
        (fields + "data: " + LINE_BREAK.matcher(data).replaceAll("\ndata: ") + "\n\n")
            .getBytes(UTF_8);
  }

  /** Returns an event with any text. Each kind of line break in it arrives as {@code \n}. */
  public static ServerEvent of(String data) {
    return new ServerEvent("", data);
  }

  /** Returns a copy with an id of one line, which a browser that reconnects sends back. */
  public ServerEvent withId(String id) {
    return with("id", id);
  }

  /** Returns a copy with a name of one line, in place of {@code message}. */
  public ServerEvent withName(String name) {
    return with("event", name);
  }

  /** Returns a copy that tells the browser how long to wait before it reconnects. */
  public ServerEvent withRetry(Duration wait) {
    if (wait.isNegative()) {
      throw new IllegalArgumentException("the retry of an event cannot be negative");
    }
    return with("retry", Long.toString(wait.toMillis()));
  }

  private ServerEvent with(String field, String value) {
    if (value.chars().anyMatch(it -> it == '\r' || it == '\n' || it == 0)) {
      throw new IllegalArgumentException(
          "the " + field + " field of an event cannot hold a line break or NUL");
    }
    return new ServerEvent(fields + field + ": " + value + "\n", data);
  }
}

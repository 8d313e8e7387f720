package io.pollux.http.internal.h1;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.pollux.http.internal.Fields;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a server's Keep-Alive fields have said of one connection: RFC 2068, section 19.7.1.1. */
final class KeepAliveHint {
  static final long NONE = Long.MAX_VALUE;

  private static final Pattern PARAMETER =
      Pattern.compile("(?i)(?:^|[,;\\s])(timeout|max)\\s*=\\s*\"?(\\d{1,9})(?!\\d)");

  /**
   * The server's clock starts before its response arrives, and a request takes time to get there.
   */
  private static final long MARGIN_NANOS = SECONDS.toNanos(1);

  private List<String> lastValues = List.of();
  private long nanos = NONE;

  /**
   * Returns for how long after this response the connection can be used. A hint holds until the
   * next.
   */
  long nanosAfter(Fields response) {
    List<String> values = response.all("Keep-Alive");
    if (!values.equals(lastValues)) {
      lastValues = values;
      read(String.join(",", values));
    }
    return nanos;
  }

  private void read(String value) {
    long least = NONE;
    for (Matcher found = PARAMETER.matcher(value); found.find(); ) {
      long number = Long.parseLong(found.group(2));
      if (number == 0 || found.group(1).equalsIgnoreCase("timeout")) {
        long timeout = SECONDS.toNanos(number);
        least = Math.min(least, timeout - Math.min(MARGIN_NANOS, timeout / 2));
      }
    }
    nanos = least == NONE ? nanos : least;
  }
}

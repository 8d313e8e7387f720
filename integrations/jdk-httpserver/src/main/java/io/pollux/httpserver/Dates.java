package io.pollux.httpserver;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** The value of the Date field, which is formatted once a second. Safe for any thread. */
final class Dates {
  private static final DateTimeFormatter FORMAT =
      DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US)
          .withZone(ZoneOffset.UTC);

  private static volatile Formatted last = new Formatted(0, "");

  private record Formatted(long second, String text) {}

  private Dates() {}

  static String now() {
    Instant now = Instant.now();
    Formatted known = last;
    if (known.second != now.getEpochSecond()) {
      known = new Formatted(now.getEpochSecond(), FORMAT.format(now));
      last = known;
    }
    return known.text;
  }
}

package io.pollux.web.internal;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** Parses the {@code name=value} pairs that semicolons part in a field's value. */
public final class Parameters {
  private Parameters() {}

  /** Returns the first value of each name, in lower case. What has no value is left out. */
  public static Map<String, String> parse(String text) {
    Map<String, String> found = new HashMap<>();
    int at = 0;
    while (at < text.length()) {
      int nameEnd = find(text, at, "=;");
      String name = text.substring(at, nameEnd).trim().toLowerCase(Locale.ROOT);
      at = nameEnd;
      if (text.startsWith("=\"", at)) {
        StringBuilder value = new StringBuilder();
        at = find(text, unquote(text, at + 2, value), ";");
        found.putIfAbsent(name, value.toString());
      } else if (text.startsWith("=", at)) {
        at = find(text, at, ";");
        found.putIfAbsent(name, text.substring(nameEnd + 1, at).trim());
      }
      at++;
    }
    return found;
  }

  /**
   * Libraries escape a quote with a backslash, and browsers send a backslash as it is. So it counts
   * as an escape only before another, or before a quote that cannot be the value's end.
   */
  private static int unquote(String text, int from, StringBuilder value) {
    int at = from;
    while (at < text.length() && text.charAt(at) != '"') {
      boolean beforeInnerQuote =
          text.startsWith("\\\"", at) && at + 2 < text.length() && !text.startsWith("; ", at + 2);
      at += beforeInnerQuote || text.startsWith("\\\\", at) ? 1 : 0;
      value.append(text.charAt(at++));
    }
    return at;
  }

  private static int find(String text, int from, String any) {
    int at = from;
    while (at < text.length() && any.indexOf(text.charAt(at)) < 0) {
      at++;
    }
    return at;
  }
}

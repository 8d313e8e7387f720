package io.pollux.web.internal;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** Parses the {@code name=value} pairs that semicolons part in a field's value. */
public final class Parameters {
  private static final Pattern ESCAPE = Pattern.compile("\\\\([\\\\\"])");

  private Parameters() {}

  /** Returns what comes before the pairs, such as a media type, in lower case. */
  static String subject(String text) {
    return text.split(";", 2)[0].trim().toLowerCase(Locale.ROOT);
  }

  /** Returns the first value of each name, in lower case. What has no value is left out. */
  public static Map<String, String> parse(String text) {
    Map<String, String> found = new HashMap<>();
    int at = 0;
    while (at < text.length()) {
      int nameEnd = find(text, at, "=;");
      String name = text.substring(at, nameEnd).trim().toLowerCase(Locale.ROOT);
      at = nameEnd;
      int start = text.startsWith("=", at) ? skipBlanks(text, at + 1) : -1;
      if (text.startsWith("\"", start)) {
        int end = closingQuote(text, start + 1);
        String value = text.substring(start + 1, end);
        found.putIfAbsent(
            name, value.contains("\"") ? ESCAPE.matcher(value).replaceAll("$1") : value);
        at = find(text, end, ";");
      } else if (start >= 0) {
        at = find(text, at, ";");
        found.putIfAbsent(name, text.substring(nameEnd + 1, at).trim());
      }
      at++;
    }
    return found;
  }

  /**
   * Browsers and curl send a backslash as it is, and some libraries escape with one. Only a quote
   * that cannot be the value's end shows the second kind.
   */
  private static int closingQuote(String text, int from) {
    int at = from;
    while (at < text.length() && text.charAt(at) != '"') {
      boolean beforeInnerQuote =
          text.startsWith("\\\"", at) && at + 2 < text.length() && !text.startsWith("; ", at + 2);
      at += beforeInnerQuote ? 2 : 1;
    }
    return at;
  }

  private static int skipBlanks(String text, int from) {
    int at = from;
    while (text.startsWith(" ", at) || text.startsWith("\t", at)) {
      at++;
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

package io.pollux.http.internal.message;

import io.pollux.http.internal.Percent;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The query of a target, read as the URL standard reads a form. */
final class Query {
  /** Browsers send it as it was typed, and it stands for itself. */
  private static final Pattern LONE_PERCENT = Pattern.compile("%(?!\\p{XDigit}{2})");

  private Query() {}

  /**
   * Returns each value that a target's query gives {@code name}.
   *
   * @throws HttpException with 400 if one is not UTF-8
   */
  static List<String> values(String target, String name) {
    int mark = target.indexOf('?');
    if (mark < 0) {
      return List.of();
    }
    String query = LONE_PERCENT.matcher(target.substring(mark + 1)).replaceAll("%25");
    return Stream.of(query.replace('+', ' ').split("&", -1))
        .map(pair -> pair.split("=", 2))
        .filter(pair -> name.equals(Percent.decode(pair[0])))
        .map(pair -> pair.length == 1 ? "" : RequestPath.decode(pair[1]))
        .toList();
  }
}

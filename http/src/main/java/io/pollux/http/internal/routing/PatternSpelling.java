package io.pollux.http.internal.routing;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A check that refuses the patterns that no request would match as their author meant, such as
 * those in another framework's syntax. A guard that is spelled so would guard nothing.
 */
public final class PatternSpelling {
  private static final Pattern FOREIGN_PARAMETER =
      Pattern.compile(":(\\w+).*|[<\\[](\\w+).*[>\\]]");
  private static final Pattern WILDCARD = Pattern.compile("\\.?\\*+|\\(\\.\\*\\)");

  private PatternSpelling() {}

  public static void check(String pattern, boolean isPrefix) {
    String right = corrected(pattern, isPrefix);
    if (right.contains("*")) {
      throw new IllegalArgumentException(
          "in " + pattern + ", * is no wildcard: {name} matches a whole segment, and %2A a star");
    }
    if (!right.equals(pattern)) {
      throw new IllegalArgumentException(
          "\"" + pattern + "\" would not match what it seems to: write " + right);
    }
  }

  private static String corrected(String pattern, boolean isPrefix) {
    String[] parts = pattern.split("[?#]", 2)[0].split("[/\\\\]", -1);
    Deque<String> kept = new ArrayDeque<>();
    for (int i = 0; i < parts.length; i++) {
      String part = parts[i].strip();
      boolean isLast = i == parts.length - 1;
      Matcher parameter = FOREIGN_PARAMETER.matcher(part);
      if (parameter.matches()) {
        kept.add("{" + requireNonNullElse(parameter.group(1), parameter.group(2)) + "}");
      } else if (WILDCARD.matcher(part).matches()) {
        if (!isLast || !isPrefix) { // a prefix covers what is under it anyway
          kept.add(isLast ? "{rest...}" : "{name}");
        }
      } else if (part.equals("..")) {
        kept.pollLast();
      } else if (!part.equals(".") && (isLast || !part.isEmpty())) {
        kept.add(part);
      }
    }
    return "/" + String.join("/", kept);
  }
}

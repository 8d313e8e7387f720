package io.pollux.http;

import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The path of a route. The more specific sorts first, and those that match the same paths sort as
 * equal.
 */
final class PathPattern implements Comparable<PathPattern> {
  private static final Pattern PARAMETER = Pattern.compile("\\{(\\w+)(\\.\\.\\.)?}");

  private enum Kind {
    LITERAL,
    ONE,
    REST
  }

  private record Segment(Kind kind, String text) {}

  private static final Comparator<Segment> SPECIFIC_FIRST =
      Comparator.comparing(Segment::kind)
          .thenComparing(it -> it.kind == Kind.LITERAL ? it.text : "");

  private final Segment[] segments;
  private final boolean hasParameters;

  /** Whether it is a prefix, which is taken off the paths that it matches. */
  private final boolean mounts;

  PathPattern(String pattern, boolean mounts) {
    this.mounts = mounts;
    if (!pattern.startsWith("/")) {
      throw new IllegalArgumentException("a route must begin with /, unlike " + pattern);
    }
    String[] parts = pattern.substring(1).split("/", -1);
    segments = new Segment[parts.length];
    Set<String> names = new HashSet<>();
    for (int i = 0; i < parts.length; i++) {
      Matcher parameter = PARAMETER.matcher(parts[i]);
      if (parameter.matches()
          && names.add(parameter.group(1))
          && (parameter.group(2) == null || i == parts.length - 1)) {
        segments[i] =
            new Segment(parameter.group(2) == null ? Kind.ONE : Kind.REST, parameter.group(1));
      } else if (parts[i].contains("{") || parts[i].contains("}")) {
        throw new IllegalArgumentException(
            "in "
                + pattern
                + ", "
                + parts[i]
                + " must be a whole segment with a new name: {name}, or {name...} at the end");
      } else {
        segments[i] = new Segment(Kind.LITERAL, parts[i]);
      }
    }
    hasParameters = !names.isEmpty();
  }

  /** Splits before it decodes, so that an encoded slash stays inside its segment. */
  static List<String> segmentsOf(Request request) {
    String path = request.rawPath();
    return path.startsWith("/")
        ? Stream.of(path.substring(1).split("/", -1)).map(Request::decode).toList()
        : List.of();
  }

  boolean matches(List<String> path) {
    boolean open = segments[segments.length - 1].kind == Kind.REST;
    int needed = mounts ? segments.length - 1 : segments.length;
    if (open ? path.size() < needed : path.size() != segments.length) {
      return false;
    }
    for (int i = 0; i < needed; i++) {
      Segment segment = segments[i];
      if (segment.kind == Kind.LITERAL
          ? !segment.text.equals(path.get(i))
          : segment.kind == Kind.ONE && path.get(i).isEmpty()) {
        return false;
      }
    }
    return true;
  }

  /** Returns a matching request with its parameters. */
  Request bind(Request request) {
    if (!hasParameters) {
      return request;
    }
    List<String> path = segmentsOf(request);
    Map<String, String> values = new HashMap<>();
    for (int i = 0; i < (mounts ? segments.length - 1 : segments.length); i++) {
      if (segments[i].kind != Kind.LITERAL) {
        values.put(
            segments[i].text,
            segments[i].kind == Kind.ONE
                ? path.get(i)
                : String.join("/", path.subList(i, path.size())));
      }
    }
    Request bound = request.with(request.extras.plusParameters(values));
    return mounts ? withoutPrefix(bound) : bound;
  }

  private Request withoutPrefix(Request request) {
    String path = request.rawPath();
    int end = 0;
    for (int i = 1; i < segments.length; i++) {
      int slash = path.indexOf('/', end + 1);
      end = slash < 0 ? path.length() : slash;
    }
    String rest = request.target().substring(end);
    return request
        .with(request.extras.plusPrefix(path.substring(0, end)))
        .withTarget(rest.startsWith("/") ? rest : "/" + rest);
  }

  @Override
  public int compareTo(PathPattern other) {
    return Arrays.compare(segments, other.segments, SPECIFIC_FIRST);
  }
}

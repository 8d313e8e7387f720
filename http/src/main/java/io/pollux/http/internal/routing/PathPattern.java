package io.pollux.http.internal.routing;

import static java.util.Objects.requireNonNullElse;

import io.pollux.http.internal.Percent;
import io.pollux.http.internal.message.RealRequest;
import io.pollux.http.internal.message.RequestPath;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The path of a route. The more specific sorts first, and those that match the same paths sort as
 * equal.
 */
public final class PathPattern implements Comparable<PathPattern> {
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

  /** Whether it stands for a path and all under it. Its last segment is then no parameter. */
  public final boolean isPrefix;

  /** Whether it names a page that the path of its directory leads to as well. */
  public final boolean namesIndex;

  public static PathPattern route(String pattern) {
    PatternSpelling.check(pattern, false);
    return new PathPattern(pattern, false);
  }

  public static PathPattern prefix(String pattern) {
    PatternSpelling.check(pattern, true);
    return new PathPattern(pattern.endsWith("...}") ? pattern : under(pattern, "_"), true);
  }

  /** Returns the pattern of the paths under a prefix, with a name for their rest. */
  public static String under(String prefix, String name) {
    return prefix + (prefix.endsWith("/") ? "{" : "/{") + name + "...}";
  }

  private PathPattern(String pattern, boolean isPrefix) {
    this.isPrefix = isPrefix;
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
        segments[i] =
            new Segment(Kind.LITERAL, requireNonNullElse(Percent.decode(parts[i]), parts[i]));
      }
    }
    hasParameters = names.size() > (isPrefix ? 1 : 0);
    namesIndex = neededSegments() > 0 && parts[neededSegments() - 1].equals(RequestPath.INDEX);
  }

  public boolean isOpenEnded() {
    return segments[segments.length - 1].kind == Kind.REST;
  }

  public long literalCount() {
    return Stream.of(segments).filter(it -> it.kind == Kind.LITERAL).count();
  }

  /** Returns whether it would win over {@code other} at a path that both match. */
  public boolean isNarrowerThan(PathPattern other) {
    return Arrays.compare(segments, other.segments, Comparator.comparing(Segment::kind)) < 0;
  }

  /** Returns whether a handler with this pattern may take a matching path for a directory's. */
  public boolean seesDirectory(List<String> path) {
    return isOpenEnded()
        && !path.isEmpty()
        && (path.getLast().isEmpty() || (isPrefix && path.size() == neededSegments()));
  }

  private int neededSegments() {
    return isPrefix ? segments.length - 1 : segments.length;
  }

  public boolean matches(List<String> path) {
    return matches(path, String::equals);
  }

  public boolean matches(List<String> path, BiPredicate<String, String> isSame) {
    if (isOpenEnded() ? path.size() < neededSegments() : path.size() != segments.length) {
      return false;
    }
    for (int i = 0; i < neededSegments(); i++) {
      Segment segment = segments[i];
      if (segment.kind == Kind.LITERAL
          ? !isSame.test(segment.text, path.get(i))
          : segment.kind == Kind.ONE && path.get(i).isEmpty()) {
        return false;
      }
    }
    return true;
  }

  /** Returns the request with its parameters, from the reading of its path that has matched. */
  public RealRequest bind(RealRequest request, List<String> path) {
    if (!hasParameters) {
      return request;
    }
    Map<String, String> values = new HashMap<>();
    for (int i = 0; i < neededSegments(); i++) {
      if (segments[i].kind != Kind.LITERAL) {
        values.put(
            segments[i].text,
            segments[i].kind == Kind.ONE ? path.get(i) : request.parsedPath().rest(i));
      }
    }
    return request.with(request.extras.plusParameters(values));
  }

  /** Returns a matching request as a handler that is mounted at this prefix sees it. */
  public RealRequest withoutPrefix(RealRequest request) {
    RequestPath path = request.parsedPath();
    int end = path.endOf(neededSegments());
    String rest = path.raw.substring(end) + request.rawQuery();
    return request
        .with(request.extras.plusPrefix(path.raw.substring(0, end)))
        .withTarget(rest.startsWith("/") ? rest : "/" + rest);
  }

  @Override
  public int compareTo(PathPattern other) {
    return Arrays.compare(segments, other.segments, SPECIFIC_FIRST);
  }
}

package io.pollux.http.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP URL, or just its path and query. It takes what curl would send, which is far more than
 * {@link java.net.URI} does.
 *
 * @param origin null if there is only a path
 * @param target the path and query, in visible ASCII
 */
public record Url(@Nullable Origin origin, String target) {
  /** RFC 3986, appendix B, which matches any text. */
  private static final Pattern PARTS =
      Pattern.compile("(?:([A-Za-z][\\w+.-]*+):)?(?://([^/?#]*+))?([^?#]*+)(\\?[^#]*+)?.*");

  /** Reads a URL that a program has given. */
  public static Url parse(String text) {
    if (text.chars().anyMatch(c -> c < ' ' || c == 127)) {
      throw new IllegalArgumentException("a URL cannot hold a control character");
    }
    Matcher parts = split(Percent.encodeUnprintable(text.getBytes(UTF_8)));
    Origin origin =
        parts.group(1) == null ? null : Origin.of(parts.group(1), parts.group(2), parts.group());
    if (origin == null && (parts.group(2) != null || !parts.group(3).startsWith("/"))) {
      throw new IllegalArgumentException(
          "a URL must begin with http://, https:// or one /, unlike " + parts.group());
    }
    return of(origin, parts.group(3), parts.group(4));
  }

  /** Follows the value of a Location field from this URL: RFC 3986, section 5.2.2. */
  public Url resolve(String location) {
    Origin base = requireNonNull(origin);
    Matcher parts = split(Percent.encodeUnprintable(location.getBytes(ISO_8859_1)));
    String path = parts.group(3);
    if (parts.group(1) != null || parts.group(2) != null) {
      String scheme = requireNonNullElse(parts.group(1), base.scheme());
      return of(
          Origin.of(scheme, parts.group(2), parts.group()), withoutDots(path), parts.group(4));
    }
    String basePath = target.split("\\?", 2)[0];
    if (path.isEmpty()) {
      return parts.group(4) == null ? this : of(base, basePath, parts.group(4));
    }
    String directory =
        path.startsWith("/") ? "" : basePath.substring(0, basePath.lastIndexOf('/') + 1);
    return of(base, withoutDots(directory + path), parts.group(4));
  }

  private static Matcher split(String ascii) {
    Matcher parts = PARTS.matcher(ascii);
    if (!parts.matches()) {
      throw new AssertionError("the pattern matches any line");
    }
    return parts;
  }

  private static Url of(@Nullable Origin origin, String path, @Nullable String query) {
    return new Url(origin, (path.isEmpty() ? "/" : path) + requireNonNullElse(query, ""));
  }

  /** Section 5.2.4. Empty segments stay. */
  public static String withoutDots(String path) {
    Deque<String> kept = new ArrayDeque<>();
    for (String segment : path.replaceFirst("^/", "").split("/", -1)) {
      switch (segment) {
        case "." -> {}
        case ".." -> kept.pollLast();
        default -> kept.add(segment);
      }
    }
    if (path.endsWith("/.") || path.endsWith("/..")) {
      kept.add("");
    }
    return "/" + String.join("/", kept);
  }
}

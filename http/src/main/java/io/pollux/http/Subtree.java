package io.pollux.http;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.stream.Stream;

/**
 * The paths under a prefix, in any spelling by which a handler or a backend might still reach them.
 */
record Subtree(List<String> prefix, HttpHandler.Filter filter) {

  static Subtree of(String prefix, HttpHandler.Filter filter) {
    if (!prefix.startsWith("/") || prefix.contains("{")) {
      throw new IllegalArgumentException(
          "a filter's prefix begins with /, and has no parameter, unlike " + prefix);
    }
    return new Subtree(names(prefix), requireNonNull(filter, "filter"));
  }

  /** Returns the request's path in the form that {@link #covers} takes. */
  static List<String> pathOf(Request request) {
    List<String> path = names(request.path());
    if (path.contains("..")) { // backends differ in where it leads
      throw new HttpException(400, "a path with .. cannot pass this router's filters");
    }
    return path;
  }

  boolean covers(List<String> path) {
    return path.size() >= prefix.size() && path.subList(0, prefix.size()).equals(prefix);
  }

  /** Some backends take a backslash for a slash, or drop what follows a semicolon. */
  private static List<String> names(String path) {
    return Stream.of(path.replace('\\', '/').split("/", -1))
        .map(name -> name.split(";", 2)[0])
        .filter(name -> !name.isEmpty() && !name.equals("."))
        .toList();
  }
}

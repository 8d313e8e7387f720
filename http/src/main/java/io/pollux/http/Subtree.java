package io.pollux.http;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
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

  boolean covers(Request request) {
    List<String> written = names(request.path());
    List<String> resolved = new ArrayList<>();
    for (String name : written) {
      if (!name.equals("..")) {
        resolved.add(name);
      } else if (!resolved.isEmpty()) {
        resolved.removeLast();
      }
    }
    return isUnder(written) || isUnder(resolved);
  }

  private boolean isUnder(List<String> path) {
    return path.size() >= prefix.size() && path.subList(0, prefix.size()).equals(prefix);
  }

  private static List<String> names(String path) {
    return Stream.of(path.split("/", -1))
        .filter(name -> !name.isEmpty() && !name.equals("."))
        .toList();
  }
}

package io.pollux.http;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A filter and the paths under its prefix, in any spelling by which a handler or a backend might
 * still reach them. That includes another letter case, which Express and IIS ignore.
 *
 * @param guardsIndex whether the prefix names a page that its directory's path leads to as well
 */
record Subtree(PathPattern prefix, boolean guardsIndex, HttpHandler.Filter filter) {

  static Subtree of(String prefix, HttpHandler.Filter filter) {
    return new Subtree(
        PathPattern.prefix(prefix),
        prefix.endsWith("/" + StaticFiles.INDEX),
        requireNonNull(filter, "filter"));
  }

  /** Returns the request with the prefix's parameters, or null if it is not under the prefix. */
  @Nullable Request cover(Request request) {
    RequestPath path = request.parsedPath();
    Request covered = cover(request, path.segments);
    for (int i = 0; covered == null && i < path.looseReadings.size(); i++) {
      covered = cover(request, path.looseReadings.get(i));
    }
    return covered;
  }

  private @Nullable Request cover(Request request, List<String> reading) {
    List<String> path = reading;
    if (guardsIndex && !path.isEmpty() && path.getLast().isEmpty()) {
      path = new ArrayList<>(reading);
      path.set(path.size() - 1, StaticFiles.INDEX);
    }
    return prefix.matches(path, String::equalsIgnoreCase) ? prefix.bind(request, path) : null;
  }
}

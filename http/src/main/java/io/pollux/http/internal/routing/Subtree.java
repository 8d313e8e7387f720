package io.pollux.http.internal.routing;

import static java.util.Objects.requireNonNull;

import io.pollux.http.HttpException;
import io.pollux.http.HttpHandler;
import io.pollux.http.internal.message.RealRequest;
import io.pollux.http.internal.message.RequestPath;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A filter and the paths under its prefix, in any spelling by which a handler or a backend might
 * still reach them. That includes another letter case, which Express and IIS ignore.
 */
public record Subtree(PathPattern prefix, HttpHandler.Filter filter) {

  public static Subtree of(String prefix, HttpHandler.Filter filter) {
    return new Subtree(PathPattern.prefix(prefix), requireNonNull(filter, "filter"));
  }

  /**
   * Returns the request with the prefix's parameters, or null if it is not under the prefix.
   *
   * @throws HttpException with 400 if the filter would judge one value, and a backend might act on
   *     another
   */
  public @Nullable RealRequest cover(RealRequest request) {
    RequestPath path = request.parsedPath();
    RealRequest covered = cover(request, path.segments);
    for (List<String> reading : path.looseReadings) {
      RealRequest other = cover(request, reading);
      if (covered == null) {
        covered = other;
      } else if (other != null && !other.extras.parameters().equals(covered.extras.parameters())) {
        throw new HttpException(
            400, "the path has other parameters if its %2F, %5C or ; is taken for a separator");
      }
    }
    return covered;
  }

  private @Nullable RealRequest cover(RealRequest request, List<String> reading) {
    boolean covers =
        prefix.matches(reading, String::equalsIgnoreCase)
            || (prefix.namesIndex
                && prefix.matches(RequestPath.withIndex(reading), String::equalsIgnoreCase));
    return covers ? prefix.bind(request, reading) : null;
  }
}

package io.pollux.http;

import static java.util.Objects.requireNonNull;

import io.pollux.http.internal.Origin;
import java.net.ProtocolException;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where a response sends a client next: RFC 9110, section 15.4. */
final class Redirects {
  private static final Set<Integer> STATUSES = Set.of(301, 302, 303, 307, 308);
  private static final List<String> FOR_ONE_ORIGIN =
      List.of("Authorization", "Proxy-Authorization", "Cookie", "Host");
  private static final List<String> ABOUT_THE_BODY =
      List.of("Content-Type", "Content-Encoding", "Content-Language", "Content-Location", "Expect");

  /** What servers leave as it is, and {@link URI} refuses. */
  private static final Pattern UNENCODED = Pattern.compile("[^!-~]|[\"<>\\\\^`{|}]");

  private Redirects() {}

  /**
   * Returns null if the response is final, or leads from HTTPS to HTTP, or needs a body that has
   * passed.
   */
  static @Nullable Request next(Request request, Response response) throws ProtocolException {
    int status = response.status();
    String location = response.header("Location");
    if (location == null || !STATUSES.contains(status)) {
      return null;
    }
    boolean becomesGet =
        status == 303
            ? !request.method().equals("HEAD")
            : status < 303 && request.method().equals("POST");
    Request next = resolve(becomesGet ? "GET" : request.method(), request, location);
    Origin from = requireNonNull(request.origin());
    Origin to = requireNonNull(next.origin());
    if ((from.secure() && !to.secure()) || (!becomesGet && !request.body().isRepeatable())) {
      return null;
    }
    Headers headers =
        from.equals(to) ? request.headers() : without(request.headers(), FOR_ONE_ORIGIN);
    return becomesGet
        ? next.withHeaders(without(headers, ABOUT_THE_BODY))
        : next.withHeaders(headers).withBody(request.body());
  }

  private static Request resolve(String method, Request base, String location)
      throws ProtocolException {
    // URI.resolve follows an older RFC, which drops the last segment when there is no path.
    String reference =
        location.startsWith("?")
            ? base.origin() + base.rawPath() + location
            : location.isEmpty() || location.startsWith("#")
                ? base.origin() + base.target()
                : location;
    try {
      return withoutDotSegments(
          Request.of(method, encode(base.origin() + base.target()).resolve(encode(reference))));
    } catch (IllegalArgumentException malformed) {
      throw new ProtocolException("a redirect cannot be followed: " + malformed.getMessage());
    }
  }

  /** RFC 3986, section 5.2.4. {@link URI#normalize} keeps a leading "..", and merges slashes. */
  private static Request withoutDotSegments(Request request) {
    String path = request.rawPath();
    Deque<String> kept = new ArrayDeque<>();
    for (String segment : path.substring(1).split("/", -1)) {
      switch (segment) {
        case "." -> {}
        case ".." -> kept.pollLast();
        default -> kept.add(segment);
      }
    }
    if (path.endsWith("/.") || path.endsWith("/..")) {
      kept.add("");
    }
    return request.withTarget(
        "/" + String.join("/", kept) + request.target().substring(path.length()));
  }

  private static URI encode(String url) {
    return URI.create(
        UNENCODED.matcher(url).replaceAll(it -> "%%%02X".formatted((int) it.group().charAt(0))));
  }

  private static Headers without(Headers headers, List<String> names) {
    for (String name : names) {
      headers = headers.without(name);
    }
    return headers;
  }
}

package io.pollux.http.internal.client;

import static java.util.Objects.requireNonNull;

import io.pollux.http.Headers;
import io.pollux.http.Request;
import io.pollux.http.Response;
import io.pollux.http.internal.Origin;
import io.pollux.http.internal.Url;
import io.pollux.http.internal.message.RealRequest;
import java.net.ProtocolException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rules by which a client follows a redirect: RFC 9110, section 15.4. */
public final class Redirects {
  private static final Set<Integer> STATUSES = Set.of(301, 302, 303, 307, 308);
  private static final List<String> FOR_ONE_ORIGIN =
      List.of("Authorization", "Proxy-Authorization", "Cookie", "Host");
  private static final List<String> ABOUT_THE_BODY =
      List.of(
          "Content-Length",
          "Content-Type",
          "Content-Encoding",
          "Content-Language",
          "Content-Location",
          "Expect");

  private Redirects() {}

  /**
   * Returns null if the response is final, or leads from HTTPS to HTTP, or needs a body that has
   * passed.
   */
  public static @Nullable RealRequest next(Request sent, Response response)
      throws ProtocolException {
    RealRequest request = (RealRequest) sent;
    int status = response.status();
    String location = response.header("Location");
    if (location == null || !STATUSES.contains(status)) {
      return null;
    }
    boolean becomesGet =
        status == 303
            ? !request.method().equals("HEAD")
            : status < 303 && request.method().equals("POST");
    Origin from = requireNonNull(request.origin());
    RealRequest next =
        RealRequest.to(
            becomesGet ? "GET" : request.method(),
            resolve(new Url(from, request.target()), location),
            request.extras);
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

  private static Url resolve(Url base, String location) throws ProtocolException {
    try {
      return base.resolve(location);
    } catch (IllegalArgumentException malformed) {
      throw new ProtocolException("a redirect cannot be followed: " + malformed.getMessage());
    }
  }

  private static Headers without(Headers headers, List<String> names) {
    for (String name : names) {
      headers = headers.without(name);
    }
    return headers;
  }
}

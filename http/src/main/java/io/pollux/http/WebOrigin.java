package io.pollux.http;

import static java.util.Objects.requireNonNullElse;

import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The scheme, host and port by which browsers tell sites apart: RFC 6454. Two spellings of one
 * origin are equal. Immutable.
 */
public final class WebOrigin {
  private static final Attribute<WebOrigin> ASKED = new Attribute<>("origin");

  /** Some clients that are no browsers send a whole URL. */
  private static final Pattern SYNTAX =
      Pattern.compile(
          "([a-zA-Z][-+.a-zA-Z\\d]*)://([\\w.~-]+|\\[[\\p{XDigit}:.]+])(?::(\\d{1,5})?)?(?:/\\S*)?");

  private static final Map<String, String> PAGE_SCHEMES = Map.of("ws", "http", "wss", "https");
  private static final Map<String, Integer> DEFAULT_PORTS = Map.of("http", 80, "https", 443);
  private static final int NO_PORT = -1;

  private final String scheme;
  private final String host;

  /** As it was written, since what it defaults to depends on the scheme. */
  private final int port;

  private WebOrigin(String scheme, String host, int port) {
    this.scheme = scheme;
    this.host = host;
    this.port = port;
  }

  /**
   * Returns the origin in a text such as {@code https://app.example:443}, or null if there is none,
   * as in {@code null}. The schemes {@code ws} and {@code wss} count as {@code http} and {@code
   * https}.
   */
  public static @Nullable WebOrigin parse(String text) {
    Matcher parts = SYNTAX.matcher(text);
    if (!parts.matches()) {
      return null;
    }
    String scheme = parts.group(1).toLowerCase(Locale.ROOT);
    String host = parts.group(2).toLowerCase(Locale.ROOT);
    int port = parts.group(3) == null ? NO_PORT : Integer.parseInt(parts.group(3));
    return port > 65_535
        ? null
        : new WebOrigin(PAGE_SCHEMES.getOrDefault(scheme, scheme), host, port);
  }

  /**
   * Returns a copy of a request that its client is taken to have sent to this origin, whatever its
   * Host and its connection say. It is for a filter that has that from a trusted proxy.
   */
  public Request setOn(Request request) {
    return request.withAttribute(ASKED, this);
  }

  /**
   * Returns whether the client sent a request to this origin. One that came in the clear counts for
   * {@code https} too, since a balancer in front may have ended the TLS.
   *
   * @throws IllegalStateException if no server received it
   */
  public boolean isTargetOf(Request request) {
    WebOrigin asked = request.attribute(ASKED);
    if (asked == null) {
      String prefix = request.peer().tlsSession() == null ? "http://" : "https://";
      asked = parse(prefix + requireNonNullElse(request.header("Host"), ""));
    }
    return asked != null
        && (equals(asked) || equals(new WebOrigin("https", asked.host, asked.port)));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof WebOrigin && toString().equals(other.toString());
  }

  @Override
  public int hashCode() {
    return toString().hashCode();
  }

  /** Returns it as browsers spell it: in lower case, and with no default port. */
  @Override
  public String toString() {
    boolean isDefault = port == NO_PORT || port == DEFAULT_PORTS.getOrDefault(scheme, NO_PORT);
    return scheme + "://" + host + (isDefault ? "" : ":" + port);
  }
}

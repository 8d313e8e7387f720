package io.pollux.http.internal;

import static java.util.Objects.requireNonNullElse;

import java.net.URI;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The scheme, host and port of a URL, in lower case. An IPv6 address keeps its brackets. */
public record Origin(boolean secure, String host, int port) {
  /** Unlike {@link URI#getHost}, it allows the underscores that containers' names have. */
  private static final Pattern AUTHORITY =
      Pattern.compile("([\\w.~-]+|\\[[\\p{XDigit}:.]+])(?::(\\d{1,5})?)?");

  public static Origin of(URI url) {
    boolean secure = "https".equalsIgnoreCase(url.getScheme());
    if (!secure && !"http".equalsIgnoreCase(url.getScheme())) {
      throw new IllegalArgumentException(
          "a URL must begin with http:// or https://, unlike " + url);
    }
    String authority = requireNonNullElse(url.getRawAuthority(), "");
    if (authority.contains("@")) {
      throw new IllegalArgumentException(
          "a URL cannot hold a user or password: send an Authorization header");
    }
    Matcher parts = AUTHORITY.matcher(authority);
    int port =
        !parts.matches()
            ? 0
            : parts.group(2) == null ? defaultPort(secure) : Integer.parseInt(parts.group(2));
    if (port < 1 || port > 65_535) {
      throw new IllegalArgumentException("there is no host in ASCII, or no valid port, in " + url);
    }
    return new Origin(secure, parts.group(1).toLowerCase(Locale.ROOT), port);
  }

  private static int defaultPort(boolean secure) {
    return secure ? 443 : 80;
  }

  /** Returns what a Host header says. */
  public String authority() {
    return port == defaultPort(secure) ? host : host + ":" + port;
  }

  public String hostWithoutBrackets() {
    return host.startsWith("[") ? host.substring(1, host.length() - 1) : host;
  }

  @Override
  public String toString() {
    return (secure ? "https://" : "http://") + authority();
  }
}

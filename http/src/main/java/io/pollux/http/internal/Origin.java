package io.pollux.http.internal;

import static java.util.Objects.requireNonNullElse;

import java.net.IDN;
import java.net.InetAddress;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The scheme, host and port of a URL, in lower case. An IPv6 address keeps its brackets.
 *
 * @param h2c whether it is known to speak HTTP/2 in the clear
 */
public record Origin(boolean secure, boolean h2c, String host, int port) {
  /** Unlike {@code URI.getHost}, it allows the underscores that containers' names have. */
  private static final Pattern AUTHORITY =
      Pattern.compile("([\\w.~-]+|\\[[\\p{XDigit}:.]+])(?::(\\d{1,5})?)?");

  static Origin of(String scheme, @Nullable String rawAuthority, String url) {
    boolean secure = scheme.equalsIgnoreCase("https") || scheme.equalsIgnoreCase("wss");
    boolean h2c = scheme.equalsIgnoreCase("h2c");
    if (!secure && !h2c && !scheme.equalsIgnoreCase("http") && !scheme.equalsIgnoreCase("ws")) {
      throw new IllegalArgumentException(
          "a URL must begin with http://, https://, h2c://, ws:// or wss://, unlike " + url);
    }
    String authority = requireNonNullElse(rawAuthority, "");
    if (authority.contains("@")) {
      throw new IllegalArgumentException(
          "a URL cannot hold a user or password: send an Authorization header");
    }
    Matcher parts = AUTHORITY.matcher(toAscii(authority));
    int port =
        !parts.matches()
            ? 0
            : parts.group(2) == null ? defaultPort(secure) : Integer.parseInt(parts.group(2));
    if (port < 1 || port > 65_535) {
      throw new IllegalArgumentException("there is no valid host or port in " + url);
    }
    return new Origin(secure, h2c, parts.group(1).toLowerCase(Locale.ROOT), port);
  }

  /** Takes percent-encoded UTF-8. */
  private static String toAscii(String authority) {
    if (authority.indexOf('%') < 0) {
      return authority;
    }
    String[] hostAndPort = authority.split("(?=:)", 2);
    String host = requireNonNullElse(Percent.decode(hostAndPort[0]), "");
    // The JDK's older IDNA would turn these into the letters of another name than browsers reach.
    if (host.chars().anyMatch(c -> "\u00df\u03c2\u200c\u200d".indexOf(c) >= 0)) {
      throw new IllegalArgumentException("this host must be given in its xn-- form: " + authority);
    }
    return IDN.toASCII(host, IDN.ALLOW_UNASSIGNED)
        + (hostAndPort.length == 1 ? "" : hostAndPort[1]);
  }

  String scheme() {
    return secure ? "https" : h2c ? "h2c" : "http";
  }

  /** Returns the same scheme and port at an IP address. */
  public Origin at(InetAddress address) {
    String literal = address.getHostAddress();
    return new Origin(secure, h2c, literal.contains(":") ? "[" + literal + "]" : literal, port);
  }

  public Origin withoutH2c() {
    return new Origin(secure, false, host, port);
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
    return scheme() + "://" + authority();
  }
}

package io.pollux.http.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.net.URL;
import java.util.Base64;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A proxy that a client goes through.
 *
 * @param host an IPv6 address has no brackets
 * @param user empty if there is none, as is then the password
 * @param fields for an HTTP proxy alone, with its credentials
 */
public record ForwardProxy(
    Kind kind, String host, int port, String user, String password, Fields fields) {
  private static final Pattern URL =
      Pattern.compile(
          "(?:(?<scheme>\\w+)://)?(?:(?<user>[^:/]*)(?::(?<password>[^/]*))?@)?"
              + "(?:(?<name>[\\w.~-]+)|\\[(?<address>[\\p{XDigit}:.]+)])(?::(?<port>\\d{1,5})?)?(?:[/?#][^@]*)?");

  /** SOCKS 5 gives each a length of one byte. */
  private static final int SOCKS_TEXT_BYTES_MAX = 255;

  /** The schemes that curl has for proxies. */
  public enum Kind {
    HTTP,
    HTTPS,
    SOCKS4,
    SOCKS4A,
    SOCKS5,
    SOCKS5H;

    public boolean isSocks() {
      return this != HTTP && this != HTTPS;
    }
  }

  /**
   * Reads {@code [scheme://][user[:password]@]host[:port][/]}. No error quotes it, for its
   * password.
   */
  public static ForwardProxy parse(String url, Fields fields) {
    Matcher parts = URL.matcher(url.strip());
    if (!parts.matches()) {
      throw new IllegalArgumentException("a proxy is [scheme://][user:password@]host[:port]");
    }
    Kind kind = kindOf(requireNonNullElse(parts.group("scheme"), "http"));
    int usualPort = kind == Kind.HTTPS ? 443 : 1080;
    int port = parts.group("port") == null ? usualPort : Integer.parseInt(parts.group("port"));
    if (port < 1 || port > 65_535) {
      throw new IllegalArgumentException("a proxy cannot have the port " + port);
    }
    String user = decode(parts.group("user"));
    String password = decode(parts.group("password"));
    if (kind.isSocks()
        && (Math.max(user.length(), password.length()) > SOCKS_TEXT_BYTES_MAX
            || user.indexOf(0) >= 0)) {
      throw new IllegalArgumentException(
          "SOCKS takes a user and a password of up to 255 bytes each, and no NUL in the user");
    }
    String basic = Base64.getEncoder().encodeToString((user + ":" + password).getBytes(ISO_8859_1));
    return new ForwardProxy(
        kind,
        requireNonNullElse(parts.group("name"), parts.group("address")),
        port,
        user,
        password,
        parts.group("user") == null
            ? fields
            : fields.withDefaults(Fields.of("Proxy-Authorization", "Basic " + basic)));
  }

  private static Kind kindOf(String scheme) {
    try {
      return scheme.equalsIgnoreCase("socks")
          ? Kind.SOCKS4
          : Kind.valueOf(scheme.toUpperCase(Locale.ROOT));
    } catch (IllegalArgumentException _) {
      throw new IllegalArgumentException(
          "a proxy's scheme is http, https, socks4, socks4a, socks5 or socks5h, not " + scheme);
    }
  }

  /** Returns a character for each byte. A percent sign that begins no escape stands for itself. */
  private static String decode(@Nullable String text) {
    String bytes = new String(requireNonNullElse(text, "").getBytes(UTF_8), ISO_8859_1);
    return Pattern.compile("%(\\p{XDigit}{2})")
        .matcher(bytes)
        .replaceAll(
            it -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(it.group(1), 16))));
  }

  @Override
  public String toString() {
    return kind + " proxy " + host + ":" + port;
  }
}

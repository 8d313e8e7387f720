package io.pollux.http.internal;

import java.util.List;
import java.util.Set;

/** The kinds of field that a proxy keeps from its backends. Each takes a {@link #plain} name. */
final class FieldNames {
  /** What proxies tell their backends of the client. CGI makes {@code HTTP_PROXY} of Proxy. */
  private static final Set<String> FROM_PROXIES =
      Set.of(
          "proxy",
          "client-ip",
          "true-client-ip",
          "cf-connecting-ip",
          "fastly-client-ip",
          "proxy-client-ip",
          "wl-proxy-client-ip",
          "x-real-ip",
          "x-client-ip",
          "x-cluster-client-ip",
          "x-originating-ip",
          "x-remote-ip",
          "x-remote-addr",
          "x-envoy-external-address",
          "cf-visitor",
          "front-end-https",
          "x-arr-ssl",
          "x-scheme",
          "x-url-scheme",
          "x-host",
          "x-original-host",
          "x-original-uri",
          "x-original-url",
          "x-rewrite-url",
          "x-script-name",
          "script-name",
          "remote-user",
          "x-remote-user",
          "client-cert",
          "client-cert-chain",
          "x-client-cert",
          "x-arr-clientcert");

  private static final List<String> FAMILIES_FROM_PROXIES =
      List.of("forwarded", "x-forwarded", "x-original-forwarded", "x-ssl-", "ssl-client-");

  /** A backend that merged these into the head would route, authorise or read the request anew. */
  private static final Set<String> HEAD_ONLY =
      Set.of(
          "expect",
          "max-forwards",
          "via",
          "origin",
          "referer",
          "authorization",
          "www-authenticate",
          "cookie",
          "set-cookie",
          "content-type",
          "content-encoding",
          "content-range",
          "range",
          "if-range",
          "if-match",
          "if-none-match",
          "if-modified-since",
          "if-unmodified-since",
          "cache-control",
          "location",
          "x-http-method-override");

  private FieldNames() {}

  /**
   * Returns a name in lower case, with a dash for any other punctuation. CGI and its heirs make one
   * variable of all the names that are the same here, such as {@code X-User} and {@code x_user}.
   */
  static String plain(String name) {
    char[] plain = name.toCharArray();
    for (int i = 0; i < plain.length; i++) {
      plain[i] = Character.isLetterOrDigit(plain[i]) ? Character.toLowerCase(plain[i]) : '-';
    }
    return new String(plain);
  }

  static boolean isFromProxies(String name) {
    for (String family : FAMILIES_FROM_PROXIES) {
      if (name.startsWith(family)) {
        return true;
      }
    }
    return FROM_PROXIES.contains(name);
  }

  static boolean isHeadOnly(String name) {
    return HEAD_ONLY.contains(name);
  }
}

package io.pollux.core.internal.tls.keys;

import static java.util.Objects.requireNonNullElse;

import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The names that a certificate is for. */
final class CertificateNames {
  // RFC 5280, section 4.2.1.6.
  private static final int DNS_NAME = 2;
  private static final int IP_ADDRESS = 7;

  /** RFC 2253, section 2.4: an escaped comma is part of a value, and starts no attribute. */
  private static final Pattern ATTRIBUTE = Pattern.compile("(?s)(?:[^,+\\\\]|\\\\.)++");

  private CertificateNames() {}

  /** Returns the host names, in lower case: the alternative names, or else the common name. */
  static List<String> hosts(X509Certificate certificate) {
    List<String> names = alternatives(certificate, DNS_NAME);
    if (names.isEmpty()) {
      names =
          ATTRIBUTE
              .matcher(certificate.getSubjectX500Principal().getName())
              .results()
              .map(MatchResult::group)
              .filter(attribute -> attribute.startsWith("CN="))
              .map(attribute -> attribute.substring("CN=".length()))
              .limit(1)
              .toList();
    }
    return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
  }

  static List<String> addresses(X509Certificate certificate) {
    return alternatives(certificate, IP_ADDRESS);
  }

  /**
   * Returns the wildcard that stands for {@code host}, or the host if it has none: a star is one
   * whole label, the first.
   */
  static String wildcardFor(String host) {
    int dot = host.indexOf('.');
    return dot > 0 ? "*" + host.substring(dot) : host;
  }

  private static List<String> alternatives(X509Certificate certificate, int type) {
    Collection<List<?>> entries;
    try {
      entries = requireNonNullElse(certificate.getSubjectAlternativeNames(), List.of());
    } catch (CertificateParsingException e) {
      throw new IllegalArgumentException("the names in a certificate are damaged", e);
    }
    return entries.stream()
        .filter(entry -> Objects.equals(entry.get(0), type))
        .map(entry -> String.valueOf(entry.get(1)))
        .toList();
  }
}

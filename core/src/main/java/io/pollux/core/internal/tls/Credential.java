package io.pollux.core.internal.tls;

import static java.util.Objects.requireNonNullElse;

import java.security.GeneralSecurityException;
import java.security.KeyException;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.security.interfaces.RSAKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A private key and its certificates, its own first. */
public record Credential(PrivateKey key, List<X509Certificate> chain) {
  private static final int DNS_NAME = 2; // RFC 5280, section 4.2.1.6
  private static final Pattern COMMON_NAME = Pattern.compile("(?:^|,)CN=([^,]+)");

  /**
   * Returns whether {@code partner} verifies what {@code key} signs.
   *
   * @throws KeyException if the key cannot sign at all
   */
  public static boolean belongTogether(PrivateKey key, PublicKey partner) throws KeyException {
    if (key.getAlgorithm().equals("RSASSA-PSS")) {
      return key instanceof RSAKey ours
          && partner instanceof RSAKey theirs
          && ours.getModulus().equals(theirs.getModulus());
    }
    Signature signature;
    byte[] signed;
    try {
      signature =
          Signature.getInstance(
              switch (key.getAlgorithm()) {
                case "RSA" -> "SHA256withRSA";
                case "EC" -> "SHA256withECDSA";
                default -> key.getAlgorithm();
              });
      signature.initSign(key);
      signed = signature.sign();
    } catch (GeneralSecurityException e) {
      throw new KeyException("the JDK cannot sign with the private key: " + e.getMessage(), e);
    }
    try {
      signature.initVerify(partner);
      return signature.verify(signed);
    } catch (GeneralSecurityException _) {
      return false;
    }
  }

  /** Puts each issuer after what it signed, whatever the file's order. Any others follow. */
  static List<X509Certificate> chainFrom(X509Certificate own, List<X509Certificate> all) {
    Set<X509Certificate> rest = new LinkedHashSet<>(all);
    List<X509Certificate> chain = new ArrayList<>();
    Optional<X509Certificate> next = Optional.of(own);
    while (next.isPresent()) {
      chain.add(next.get());
      rest.remove(next.get());
      Principal issuer = next.get().getIssuerX500Principal();
      next = rest.stream().filter(it -> it.getSubjectX500Principal().equals(issuer)).findFirst();
    }
    chain.addAll(rest);
    return List.copyOf(chain);
  }

  /** Returns the host names, in lower case: the alternative names, or else the common name. */
  public List<String> names() {
    X509Certificate own = chain.getFirst();
    Collection<List<?>> alternatives;
    try {
      alternatives = requireNonNullElse(own.getSubjectAlternativeNames(), List.of());
    } catch (CertificateParsingException e) {
      throw new IllegalArgumentException("the names in a certificate are damaged", e);
    }
    List<String> names =
        alternatives.stream()
            .filter(entry -> Objects.equals(entry.get(0), DNS_NAME))
            .map(entry -> String.valueOf(entry.get(1)))
            .toList();
    Matcher common = COMMON_NAME.matcher(own.getSubjectX500Principal().getName());
    return (names.isEmpty() && common.find() ? List.of(common.group(1)) : names)
        .stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
  }

  @Override
  public String toString() {
    return chain.getFirst().getSubjectX500Principal().toString(); // and never the key
  }
}

package io.pollux.core.internal.tls.keys;

import static java.util.Comparator.comparing;

import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The chain of a file's certificates, without those that others in the file have replaced. */
final class Chains {
  private Chains() {}

  /** Puts each issuer after what it signed. Any others follow, unless they have expired. */
  static List<X509Certificate> from(X509Certificate own, List<X509Certificate> others) {
    Set<X509Certificate> rest = new LinkedHashSet<>(others);
    List<X509Certificate> chain = new ArrayList<>();
    Optional<X509Certificate> next = Optional.of(own);
    while (next.isPresent()) {
      chain.add(next.get());
      rest.remove(next.get());
      next = issuerOf(next.get(), rest);
    }
    Instant now = Instant.now();
    rest.stream().filter(it -> it.getNotAfter().toInstant().isAfter(now)).forEach(chain::add);
    return List.copyOf(chain);
  }

  static boolean isValidNow(X509Certificate certificate) {
    try {
      certificate.checkValidity();
      return true;
    } catch (CertificateException _) {
      return false;
    }
  }

  private static Optional<X509Certificate> issuerOf(
      X509Certificate signed, Set<X509Certificate> candidates) {
    if (signed.getIssuerX500Principal().equals(signed.getSubjectX500Principal())
        && isSignedBy(signed, signed)) {
      return Optional.empty();
    }
    return candidates.stream()
        .filter(it -> it.getSubjectX500Principal().equals(signed.getIssuerX500Principal()))
        .sorted(
            comparing((X509Certificate it) -> !isSignedBy(signed, it))
                .thenComparing(it -> !isValidNow(it)))
        .findFirst();
  }

  private static boolean isSignedBy(X509Certificate signed, X509Certificate issuer) {
    try {
      signed.verify(issuer.getPublicKey());
      return true;
    } catch (GeneralSecurityException _) {
      return false;
    }
  }
}

package io.pollux.core;

import io.pollux.core.internal.tls.PemFile;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;

/** The authorities whose certificates one end of a TLS connection accepts. Immutable. */
public final class Trust {
  final TrustManager[] managers;

  private Trust(TrustManager[] managers) {
    this.managers = managers;
  }

  /** Trusts the certificates in a PEM file, and no others. */
  public static Trust fromPem(Path certificates) throws IOException {
    return of(new PemFile(certificates).certificates());
  }

  /** Trusts these certificates, and no others. */
  public static Trust of(List<X509Certificate> certificates) {
    Arguments.positive(certificates.size(), "the number of certificates");
    try {
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(null, null);
      for (X509Certificate certificate : certificates) {
        store.setCertificateEntry(Integer.toString(store.size()), certificate);
      }
      TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
      factory.init(store);
      return new Trust(factory.getTrustManagers());
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException("the certificates cannot be trusted: " + e.getMessage(), e);
    }
  }
}

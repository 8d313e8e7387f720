package io.pollux.core.internal.tls.keys;

import java.security.GeneralSecurityException;
import java.security.KeyException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.security.interfaces.RSAKey;
import java.util.List;

/** A private key and its certificates, its own first. */
public record Credential(PrivateKey key, List<X509Certificate> chain) {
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

  /** Returns the host names, in lower case: the alternative names, or else the common name. */
  public List<String> names() {
    return CertificateNames.hosts(chain.getFirst());
  }

  public boolean isValidNow() {
    return Chains.isValidNow(chain.getFirst());
  }

  @Override
  public String toString() {
    return chain.getFirst().getSubjectX500Principal().toString(); // and never the key
  }
}

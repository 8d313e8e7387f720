package io.pollux.core.internal.tls.keys;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyException;
import java.security.KeyFactory;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.security.interfaces.RSAKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.RSAPrivateKeySpec;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import javax.crypto.BadPaddingException;
import org.jspecify.annotations.Nullable;

/**
 * The private key of a PEM file: PKCS#8 or OpenSSL's traditional forms, encrypted or not. Its
 * content tells which, since people retype labels to please other programs.
 */
public final class PemKey {
  private static final int TWO_PRIME_PARTS = 9;

  private static final Pattern LABELS = Pattern.compile("(RSA |EC |ENCRYPTED )?PRIVATE KEY");

  private enum Form {
    PKCS8,
    ENCRYPTED_PKCS8,
    TRADITIONAL
  }

  private final PemFile file;
  private final byte[] content;
  private final boolean traditional;

  public PemKey(PemFile file, char @Nullable [] password) throws IOException {
    this.file = file;
    PemFile.Block block = file.privateKey();
    if (!LABELS.matcher(block.label()).matches()) {
      throw file.error(
          "a key of the form " + block.label() + " cannot be used: it must be PKCS#8, RSA or EC");
    }
    String cipher = block.headers().get("DEK-Info");
    Form form = cipher == null ? formOf(block) : Form.TRADITIONAL;
    traditional = form == Form.TRADITIONAL;
    if (cipher == null && form != Form.ENCRYPTED_PKCS8) {
      content = block.content();
    } else if (password == null) {
      throw file.error("the private key is encrypted, and no password was given");
    } else {
      content = decrypt(block.content(), cipher, password);
    }
  }

  /**
   * The first two parts differ: RFC 5958, sections 2 and 3; RFC 8017, A.1.2; RFC 5915, section 3.
   */
  private Form formOf(PemFile.Block block) throws IOException {
    List<Der> parts;
    try {
      parts = Der.sequence(block.content()).parts();
    } catch (IOException e) {
      throw file.error("its " + block.label() + " block is damaged: " + e.getMessage(), e);
    }
    if (parts.size() >= 2) {
      Der first = parts.get(0);
      int second = parts.get(1).tag();
      if (first.tag() == Der.INTEGER && first.content().length == 1) { // a version
        return second == Der.SEQUENCE ? Form.PKCS8 : Form.TRADITIONAL;
      }
      if (first.tag() == Der.SEQUENCE && second == Der.OCTET_STRING) {
        return Form.ENCRYPTED_PKCS8;
      }
    }
    throw file.error("its " + block.label() + " block holds something other than a private key");
  }

  private byte[] decrypt(byte[] encrypted, @Nullable String cipher, char[] password)
      throws IOException {
    try {
      return cipher == null
          ? KeyEncryption.decryptPkcs8(encrypted, password)
          : KeyEncryption.decryptTraditional(encrypted, cipher, password);
    } catch (NoSuchAlgorithmException e) {
      throw file.error(
          "the key's encryption (%s) is not supported; 'openssl pkcs8 -topk8 -v2 aes256' converts it"
              .formatted(e.getMessage()),
          e);
    } catch (BadPaddingException e) {
      throw file.error("the password of the private key is wrong", e);
    } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
      throw file.error("the encrypted key is damaged: " + e.getMessage(), e);
    }
  }

  /** Pairs the key with each of the certificates that is its own: a renewal may keep the key. */
  public List<Credential> pairWith(PemFile certificates) throws IOException {
    List<X509Certificate> all = certificates.certificates();
    Map<X509Certificate, PrivateKey> own = new LinkedHashMap<>();
    boolean readable = false;
    KeyException unusable = null;
    for (X509Certificate candidate : all) {
      PrivateKey key = readAsPartnerOf(candidate.getPublicKey());
      readable |= key != null;
      try {
        if (key != null && Credential.belongTogether(key, candidate.getPublicKey())) {
          own.put(candidate, key);
        }
      } catch (KeyException e) {
        unusable = e; // it may only have been read with another certificate's curve
      }
    }
    if (own.isEmpty() && unusable != null) {
      throw file.error(String.valueOf(unusable.getMessage()), unusable);
    }
    if (own.isEmpty()) {
      String type = all.getFirst().getPublicKey().getAlgorithm();
      String hint = readable ? "" : ": it is damaged, or not an " + type + " key";
      throw file.error("the private key does not match the certificate in " + certificates + hint);
    }
    List<X509Certificate> others = all.stream().filter(it -> !own.containsKey(it)).toList();
    return own.entrySet().stream()
        .map(entry -> new Credential(entry.getValue(), Chains.from(entry.getKey(), others)))
        .toList();
  }

  private @Nullable PrivateKey readAsPartnerOf(PublicKey partner) {
    try {
      KeyFactory factory = KeyFactory.getInstance(partner.getAlgorithm());
      if (partner instanceof RSAKey rsa) {
        Der key = Der.sequence(traditional ? content : Der.sequence(content).part(2).content());
        // RFC 8017, appendix A.1.2. The JDK takes a key of several primes only without them.
        if (key.parts().size() > TWO_PRIME_PARTS) {
          return factory.generatePrivate(
              new RSAPrivateKeySpec(key.part(1).number(), key.part(3).number(), rsa.getParams()));
        }
      }
      return factory.generatePrivate(
          new PKCS8EncodedKeySpec(traditional ? asPkcs8(partner) : content));
    } catch (GeneralSecurityException | IOException _) {
      return null;
    }
  }

  /**
   * A traditional key lacks only the algorithm and curve to be PKCS#8. They are the first part of
   * the public key's SubjectPublicKeyInfo (RFC 5280, section 4.1).
   */
  private byte[] asPkcs8(PublicKey partner) throws IOException {
    Der version = new Der(Der.INTEGER, new byte[1]);
    Der algorithm = Der.sequence(partner.getEncoded()).part(0);
    return Der.of(Der.SEQUENCE, version, algorithm, new Der(Der.OCTET_STRING, content)).encoded();
  }
}

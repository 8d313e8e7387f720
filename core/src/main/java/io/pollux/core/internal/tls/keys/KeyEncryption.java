package io.pollux.core.internal.tls.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import javax.crypto.BadPaddingException;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * The decryption of a private key that has a password. A {@link NoSuchAlgorithmException} names
 * what is not supported, a {@link BadPaddingException} means a wrong password, and anything else
 * damage.
 */
final class KeyEncryption {
  // RFC 8018, appendix C.
  private static final String PBES2 = "1.2.840.113549.1.5.13";
  private static final String PBKDF2 = "1.2.840.113549.1.5.12";

  private static final String PKCS12_SCHEMES = "1.2.840.113549.1.12.1.";

  private enum Cbc {
    AES_128("AES-128-CBC", "2.16.840.1.101.3.4.1.2", "AES", 16),
    AES_192("AES-192-CBC", "2.16.840.1.101.3.4.1.22", "AES", 24),
    AES_256("AES-256-CBC", "2.16.840.1.101.3.4.1.42", "AES", 32),
    TRIPLE_DES("DES-EDE3-CBC", "1.2.840.113549.3.7", "DESede", 24);

    private final String label;
    private final String identifier;
    private final String algorithm;
    private final int keyBytes;

    Cbc(String label, String identifier, String algorithm, int keyBytes) {
      this.label = label;
      this.identifier = identifier;
      this.algorithm = algorithm;
      this.keyBytes = keyBytes;
    }

    static Cbc named(String name) throws NoSuchAlgorithmException {
      for (Cbc cipher : values()) {
        if (cipher.label.equals(name) || cipher.identifier.equals(name)) {
          return cipher;
        }
      }
      throw unsupported(name);
    }

    byte[] decrypt(byte[] key, byte[] iv, byte[] encrypted) throws GeneralSecurityException {
      Cipher cipher = Cipher.getInstance(algorithm + "/CBC/PKCS5Padding");
      cipher.init(
          Cipher.DECRYPT_MODE,
          new SecretKeySpec(key, 0, keyBytes, algorithm),
          new IvParameterSpec(iv));
      return requireKey(cipher.doFinal(encrypted));
    }
  }

  private KeyEncryption() {}

  /** RFC 5958, section 3. The JDK's own PBES2 knows neither triple DES nor AES-192. */
  static byte[] decryptPkcs8(byte[] encoded, char[] password)
      throws IOException, GeneralSecurityException {
    Der info = Der.sequence(encoded);
    String scheme = info.part(0).part(0).identifier();
    if (!scheme.equals(PBES2)) {
      return decryptOlderScheme(scheme, new EncryptedPrivateKeyInfo(encoded), password);
    }
    Der parameters = info.part(0).part(1);
    Der encryption = parameters.part(1);
    Cbc cipher = Cbc.named(encryption.part(0).identifier());
    byte[] key = deriveKey(parameters.part(0), password, cipher.keyBytes);
    return cipher.decrypt(key, encryption.part(1).content(), info.part(1).content());
  }

  /** RFC 8018, appendix A.2: a salt, a count, perhaps a length, and a hash unless it is SHA-1. */
  private static byte[] deriveKey(Der derivation, char[] password, int keyBytes)
      throws IOException, GeneralSecurityException {
    if (!derivation.part(0).identifier().equals(PBKDF2)) {
      throw unsupported(derivation.part(0).identifier());
    }
    Der parameters = derivation.part(1);
    byte[] salt = parameters.part(0).content();
    int count = parameters.part(1).number().intValue();
    Der last = parameters.parts().getLast();
    String hash = last.tag() == Der.SEQUENCE ? hashOf(last.part(0).identifier()) : "SHA1";
    return SecretKeyFactory.getInstance("PBKDF2WithHmac" + hash)
        .generateSecret(new PBEKeySpec(password, salt, count, keyBytes * Byte.SIZE))
        .getEncoded();
  }

  private static String hashOf(String hmac) throws NoSuchAlgorithmException {
    return switch (hmac) {
      case "1.2.840.113549.2.7" -> "SHA1";
      case "1.2.840.113549.2.8" -> "SHA224";
      case "1.2.840.113549.2.9" -> "SHA256";
      case "1.2.840.113549.2.10" -> "SHA384";
      case "1.2.840.113549.2.11" -> "SHA512";
      case "1.2.840.113549.2.12" -> "SHA512/224";
      case "1.2.840.113549.2.13" -> "SHA512/256";
      default -> throw unsupported(hmac);
    };
  }

  private static byte[] decryptOlderScheme(
      String scheme, EncryptedPrivateKeyInfo info, char[] password)
      throws GeneralSecurityException {
    SecretKeyFactory keys;
    try {
      keys = SecretKeyFactory.getInstance(info.getAlgName());
    } catch (NoSuchAlgorithmException _) {
      throw unsupported(scheme);
    }
    // The JDK keeps only seven bits of each byte of such a password, and would call it wrong.
    if (scheme.startsWith(PKCS12_SCHEMES)
        && CharBuffer.wrap(password).chars().anyMatch(c -> c > 0x7f)) {
      throw unsupported(info.getAlgName() + " with a password that is not ASCII");
    }
    Cipher cipher = Cipher.getInstance(info.getAlgName());
    cipher.init(
        Cipher.DECRYPT_MODE,
        keys.generateSecret(new PBEKeySpec(password)),
        info.getAlgParameters());
    return requireKey(cipher.doFinal(info.getEncryptedData()));
  }

  /** The key is a chain of MD5 digests, salted with the start of the IV: EVP_BytesToKey(3). */
  static byte[] decryptTraditional(byte[] encrypted, String dekInfo, char[] password)
      throws GeneralSecurityException {
    int comma = dekInfo.indexOf(',');
    Cbc cipher = Cbc.named(comma < 0 ? dekInfo : dekInfo.substring(0, comma));
    byte[] iv = HexFormat.of().parseHex(dekInfo.substring(comma + 1));
    MessageDigest md5 = MessageDigest.getInstance("MD5");
    ByteBuffer material = ByteBuffer.allocate(32);
    while (material.hasRemaining()) {
      md5.update(material.array(), 0, material.position());
      md5.update(UTF_8.encode(CharBuffer.wrap(password)));
      md5.update(iv, 0, 8);
      material.put(md5.digest());
    }
    return cipher.decrypt(material.array(), iv, encrypted);
  }

  /** One wrong password in 256 leaves a valid padding. */
  private static byte[] requireKey(byte[] decrypted) throws BadPaddingException {
    try {
      var _ = Der.sequence(decrypted).part(2); // each form of key has at least three
      return decrypted;
    } catch (IOException e) {
      throw new BadPaddingException(e.getMessage());
    }
  }

  private static NoSuchAlgorithmException unsupported(String name) {
    return new NoSuchAlgorithmException(
        switch (name) {
          case "1.3.6.1.4.1.11591.4.11" -> "scrypt";
          case String _ when name.startsWith("1.2.392.200011.61.1.1.1.") -> "Camellia";
          case String _ when name.startsWith("1.2.410.200046.1.1.") -> "ARIA";
          default -> name;
        });
  }
}

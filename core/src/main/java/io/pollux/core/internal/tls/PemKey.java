package io.pollux.core.internal.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyException;
import java.security.KeyFactory;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKey;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** The private key of a PEM file: PKCS#8 or OpenSSL's traditional forms, encrypted or not. */
public final class PemKey {
  private static final int SEQUENCE = 0x30;
  private static final int OCTET_STRING = 0x04;
  private static final byte[] VERSION_ZERO = {0x02, 1, 0};
  private static final Pattern DEK_INFO =
      Pattern.compile("(?:AES-(128|192|256)|DES-EDE3)-CBC,(\\p{XDigit}{16}|\\p{XDigit}{32})");

  private final PemFile file;
  private final byte[] content;
  private final boolean traditional;

  public PemKey(PemFile file, char @Nullable [] password) throws IOException {
    this.file = file;
    PemFile.Block block = file.privateKey();
    traditional =
        switch (block.label()) {
          case "RSA PRIVATE KEY", "EC PRIVATE KEY" -> true;
          case "PRIVATE KEY", "ENCRYPTED PRIVATE KEY" -> false;
          default ->
              throw file.error(
                  "a key of the form "
                      + block.label()
                      + " cannot be used: it must be PKCS#8, RSA or EC");
        };
    String cipher = block.headers().get("DEK-Info");
    if (cipher == null && !block.label().startsWith("ENCRYPTED")) {
      content = block.content();
    } else if (password == null) {
      throw file.error("the private key is encrypted, and no password was given");
    } else {
      content = decrypt(block.content(), cipher, password);
    }
  }

  private byte[] decrypt(byte[] encrypted, @Nullable String cipher, char[] password)
      throws IOException {
    try {
      return cipher == null
          ? decryptPkcs8(encrypted, password)
          : decryptTraditional(encrypted, cipher, password);
    } catch (NoSuchAlgorithmException | IOException e) {
      throw file.error(
          "the key's encryption is not supported; 'openssl pkcs8 -topk8 -v2 aes256' converts it",
          e);
    } catch (GeneralSecurityException e) {
      throw file.error("the password of the private key is wrong", e);
    }
  }

  private static byte[] decryptPkcs8(byte[] encrypted, char[] password)
      throws IOException, GeneralSecurityException {
    EncryptedPrivateKeyInfo info = new EncryptedPrivateKeyInfo(encrypted);
    SecretKey key =
        SecretKeyFactory.getInstance(info.getAlgName()).generateSecret(new PBEKeySpec(password));
    return info.getKeySpec(key).getEncoded();
  }

  /** The key is a chain of MD5 digests, salted with the start of the IV: EVP_BytesToKey(3). */
  private static byte[] decryptTraditional(byte[] encrypted, String cipherInfo, char[] password)
      throws GeneralSecurityException {
    Matcher info = DEK_INFO.matcher(cipherInfo);
    if (!info.matches()) {
      throw new NoSuchAlgorithmException(cipherInfo);
    }
    byte[] iv = HexFormat.of().parseHex(info.group(2));
    MessageDigest md5 = MessageDigest.getInstance("MD5");
    ByteBuffer material = ByteBuffer.allocate(32);
    while (material.hasRemaining()) {
      md5.update(material.array(), 0, material.position());
      md5.update(UTF_8.encode(CharBuffer.wrap(password)));
      md5.update(iv, 0, 8);
      material.put(md5.digest());
    }
    String algorithm = info.group(1) == null ? "DESede" : "AES";
    int keyBytes = info.group(1) == null ? 24 : Integer.parseInt(info.group(1)) / 8;
    Cipher cipher = Cipher.getInstance(algorithm + "/CBC/PKCS5Padding");
    cipher.init(
        Cipher.DECRYPT_MODE,
        new SecretKeySpec(material.array(), 0, keyBytes, algorithm),
        new IvParameterSpec(iv));
    return cipher.doFinal(encrypted);
  }

  /** Pairs the key with whichever of the certificates is its own. */
  public Credential pairWith(PemFile certificates) throws IOException {
    List<X509Certificate> all = certificates.certificates();
    boolean readable = false;
    for (X509Certificate candidate : all) {
      PrivateKey key = readAsPartnerOf(candidate.getPublicKey());
      readable |= key != null;
      try {
        if (key != null && Credential.belongTogether(key, candidate.getPublicKey())) {
          return new Credential(key, Credential.chainFrom(candidate, all));
        }
      } catch (KeyException unusable) {
        throw file.error(String.valueOf(unusable.getMessage()), unusable);
      }
    }
    String hint =
        readable
            ? ""
            : ": it is damaged, or not an " + all.getFirst().getPublicKey().getAlgorithm() + " key";
    throw file.error("the private key does not match the certificate in " + certificates + hint);
  }

  private @Nullable PrivateKey readAsPartnerOf(PublicKey partner) {
    try {
      byte[] pkcs8 =
          traditional
              ? der(SEQUENCE, VERSION_ZERO, algorithmOf(partner), der(OCTET_STRING, content))
              : content;
      return KeyFactory.getInstance(partner.getAlgorithm())
          .generatePrivate(new PKCS8EncodedKeySpec(pkcs8));
    } catch (GeneralSecurityException _) {
      return null;
    }
  }

  /**
   * A traditional key lacks only the algorithm and curve to be PKCS#8. They are the first element,
   * always a short one, of the public key's SubjectPublicKeyInfo (RFC 5280, section 4.1).
   */
  private static byte[] algorithmOf(PublicKey key) {
    byte[] info = key.getEncoded();
    int start = 2 + (info[1] < 0 ? info[1] & 0x7f : 0);
    return Arrays.copyOfRange(info, start, start + 2 + (info[start + 1] & 0x7f));
  }

  private static byte[] der(int tag, byte[]... parts) {
    int length = Stream.of(parts).mapToInt(part -> part.length).sum();
    ByteArrayOutputStream value = new ByteArrayOutputStream();
    value.write(tag);
    int lengthBytes = Math.ceilDiv(Integer.SIZE - Integer.numberOfLeadingZeros(length), Byte.SIZE);
    if (length >= 0x80) {
      value.write(0x80 | lengthBytes);
    }
    for (int i = Math.max(0, lengthBytes - 1); i >= 0; i--) {
      value.write(length >> (i * Byte.SIZE));
    }
    Stream.of(parts).forEach(value::writeBytes);
    return value.toByteArray();
  }
}

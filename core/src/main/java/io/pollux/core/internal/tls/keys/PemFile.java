package io.pollux.core.internal.tls.keys;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The blocks of a PEM file (RFC 7468). Text around them, white space inside, and blocks that are
 * commented out are ignored. What may be a certificate in another form is refused, since a chain
 * without it would fail only at some peers.
 */
public final class PemFile {
  private static final int BYTES_MAX = 4 * 1024 * 1024;

  /** A comment may follow a byte-order mark, which is three characters here. */
  private static final Pattern BEGIN_OR_COMMENT =
      Pattern.compile(
          "-----BEGIN ([A-Z0-9][A-Z0-9 #-]{0,39}?)-----"
              + "|(?<![^\r\n])(?:\u00ef\u00bb\u00bf)?[ \t]*(?:#|;|//)[^\r\n]*");

  /** What is left of a block whose first line is damaged or cut off. */
  private static final Pattern STRAY =
      Pattern.compile("(?m)^[ \t]*-+(?:BEGIN|END)\\b|^-{1,5}(?:B|BE|BEG|BEGI)\\z");

  /** The first line of a certificate's or a key's Base64, which begins with an ASN.1 sequence. */
  private static final Pattern BODY = Pattern.compile("(?m)^[ \t]*MI[A-Za-z0-9+/]{58}");

  /** U+2010 to U+2015 and the minus sign in UTF-8, and the dashes of Windows-1252. */
  private static final String DASH = "(?:\\xe2\\x80[\\x90-\\x95]|\\xe2\\x88\\x92|[\\x96\\x97])";

  private static final Pattern TYPOGRAPHIC =
      Pattern.compile(
          DASH + "-{0,4}(?:BEGIN|END) [A-Z]|-(?:BEGIN|END) [A-Z0-9 ]{1,40}-{0,4}" + DASH);

  private static final Pattern WIDE = Pattern.compile("B\0{1,3}E\0{1,3}G\0{1,3}I\0{1,3}N");

  /** ASN.1's tags, which no text has. A NUL may only be what ends a C string. */
  private static final Pattern BINARY = Pattern.compile("[\\x01-\\x08]");

  /** The identifier 1.2.840.113549.1.7.2, behind a sequence's tag and length: RFC 2315. */
  private static final Pattern PKCS7 =
      Pattern.compile("(?s)0.{1,5}\\x06\\x09\\x2a\\x86\\x48\\x86\\xf7\\x0d\\x01\\x07\\x02");

  private final Path path;
  private final List<Block> blocks = new ArrayList<>();

  /** The headers are those of OpenSSL's traditional encryption. */
  @SuppressWarnings("ArrayRecordComponent") // never changed or compared
  record Block(String label, Map<String, String> headers, byte[] content) {}

  public PemFile(Path path) throws IOException {
    this.path = path;
    String text = read();
    requireText(text);
    Matcher begin = BEGIN_OR_COMMENT.matcher(text);
    int from = 0;
    boolean skipping = false; // since a BEGIN line that is commented out, whose END line may not be
    while (begin.find(from)) {
      skipping = requireNoStray(text.substring(from, begin.start()), skipping);
      String label = begin.group(1);
      if (label == null) {
        String comment = begin.group();
        skipping = (skipping || comment.contains("-----BEGIN ")) && !comment.contains("-----END ");
        from = begin.end();
        continue;
      }
      skipping = false;
      from = text.indexOf("-----", begin.end());
      String end = "-----END " + label + "-----";
      if (!text.startsWith(end, from)) {
        requirePlainDashes(text.substring(begin.end()));
        throw error("its " + label + " block has no END line, so it may be cut off");
      }
      blocks.add(parse(label, text.substring(begin.end(), from)));
      from += end.length();
    }
    requireNoStray(text.substring(from), skipping);
    if (blocks.isEmpty()) {
      throw error(whyEmpty(text));
    }
  }

  private void requireText(String text) throws IOException {
    if (WIDE.matcher(text).find()) {
      throw error("all or part of it is UTF-16 or UTF-32: save each part as UTF-8, then join them");
    }
    if (BINARY.matcher(text).find()) {
      throw error(
          "all or part of it is binary, not PEM text: convert DER with 'openssl x509 -inform DER',"
              + " PKCS#7 with 'openssl pkcs7 -inform DER -print_certs',"
              + " or PKCS#12 with 'openssl pkcs12'");
    }
  }

  private void requirePlainDashes(String text) throws IOException {
    if (TYPOGRAPHIC.matcher(text).find()) {
      throw error(
          "its block number %d has typographic dashes, as a word processor makes them: put five hyphens at each end of its BEGIN and END lines"
              .formatted(blocks.size() + 1));
    }
  }

  private static String whyEmpty(String text) {
    return BEGIN_OR_COMMENT.matcher(text).results().anyMatch(it -> it.group().contains("-BEGIN "))
        ? "all of its blocks are commented out"
        : "it has no -----BEGIN line, so it is not PEM";
  }

  /** Returns whether a skipped block's END line is still to come. */
  private boolean requireNoStray(String between, boolean skipping) throws IOException {
    requirePlainDashes(between);
    Matcher stray = STRAY.matcher(between);
    boolean endIsDue = skipping;
    while (stray.find()) {
      if (!endIsDue || !stray.group().endsWith("END")) {
        throw error(
            "the BEGIN line of its block number " + (blocks.size() + 1) + " is damaged or cut off");
      }
      endIsDue = false;
    }
    if (!skipping && BODY.matcher(between).find()) {
      throw error(
          "its block number %d lacks a first line of the exact form -----BEGIN CERTIFICATE-----"
              .formatted(blocks.size() + 1));
    }
    return endIsDue;
  }

  private String read() throws IOException {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(path)) {
      bytes = in.readNBytes(BYTES_MAX + 1);
    } catch (NoSuchFileException e) {
      throw new NoSuchFileException(e.getFile(), null, "no such file");
    } catch (AccessDeniedException e) {
      throw new AccessDeniedException(e.getFile(), null, "permission denied");
    } catch (IOException e) {
      throw error(String.valueOf(e.getMessage()), e);
    }
    if (bytes.length > BYTES_MAX) {
      throw error("it is over 4 MiB, the limit for a PEM file");
    }
    return new String(bytes, ISO_8859_1);
  }

  private Block parse(String label, String body) throws IOException {
    Map<String, String> headers = new HashMap<>();
    StringBuilder base64 = new StringBuilder();
    for (String line : body.lines().toList()) {
      int colon = line.indexOf(':');
      if (colon < 0) {
        base64.append(line.replaceAll("\\s", ""));
      } else {
        headers.put(line.substring(0, colon).strip(), line.substring(colon + 1).strip());
      }
    }
    try {
      return new Block(label, headers, Base64.getDecoder().decode(base64.toString()));
    } catch (IllegalArgumentException e) {
      throw error("its " + label + " block is not valid Base64: " + e.getMessage(), e);
    }
  }

  /** Returns at least one certificate, in the file's order. */
  public List<X509Certificate> certificates() throws IOException {
    List<X509Certificate> found = new ArrayList<>();
    for (Block block : blocks) {
      if (block.label.equals("TRUSTED CERTIFICATE")) {
        throw error(
            "it has a TRUSTED CERTIFICATE, whose rules only OpenSSL reads: convert it with openssl x509 -clrtrust");
      }
      if (PKCS7.matcher(new String(block.content, ISO_8859_1)).lookingAt()) {
        throw error(
            "its %s block is a PKCS#7 bundle: convert that with 'openssl pkcs7 -print_certs'"
                .formatted(block.label));
      }
      if (block.label.equals("CERTIFICATE") || block.label.equals("X509 CERTIFICATE")) {
        try {
          found.add(certificateIn(block));
        } catch (CertificateException e) {
          throw error(
              "its certificate number "
                  + (found.size() + 1)
                  + " is damaged, or of a kind that the JDK cannot read: "
                  + e.getMessage(),
              e);
        }
      } else if (isCertificate(block)) {
        throw error("a certificate in it is labelled " + block.label + ": label it CERTIFICATE");
      }
    }
    if (found.isEmpty()) {
      throw lacks("certificate");
    }
    return found;
  }

  private static X509Certificate certificateIn(Block block) throws CertificateException {
    ByteArrayInputStream content = new ByteArrayInputStream(block.content);
    var certificate = CertificateFactory.getInstance("X.509").generateCertificate(content);
    if (content.available() > 0) {
      throw new CertificateException("more follows it, and each needs a block of its own");
    }
    return (X509Certificate) certificate;
  }

  private static boolean isCertificate(Block block) {
    try {
      var _ = certificateIn(block);
      return true;
    } catch (CertificateException _) {
      return false;
    }
  }

  Block privateKey() throws IOException {
    List<Block> keys =
        blocks.stream().filter(block -> block.label.endsWith("PRIVATE KEY")).toList();
    if (keys.isEmpty()) {
      throw lacks("private key");
    }
    if (keys.size() > 1) {
      throw error("it has " + keys.size() + " private keys, where one is wanted");
    }
    return keys.getFirst();
  }

  private IOException lacks(String what) {
    return error(
        "it has no "
            + what
            + ", only "
            + blocks.stream().map(Block::label).distinct().collect(Collectors.joining(" and ")));
  }

  IOException error(String problem) {
    return new IOException(path + ": " + problem);
  }

  IOException error(String problem, Exception cause) {
    return new IOException(path + ": " + problem, cause);
  }

  @Override
  public String toString() {
    return path.toString();
  }
}

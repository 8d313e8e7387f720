package io.pollux.core.internal.tls;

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
 * commented out are ignored.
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

  private final Path path;
  private final List<Block> blocks = new ArrayList<>();

  /** The headers are those of OpenSSL's traditional encryption. */
  @SuppressWarnings("ArrayRecordComponent") // never changed or compared
  record Block(String label, Map<String, String> headers, byte[] content) {}

  public PemFile(Path path) throws IOException {
    this.path = path;
    String text = read();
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
        throw error("its " + label + " block has no END line, so it may be cut off");
      }
      blocks.add(parse(label, text.substring(begin.end(), from)));
      from += end.length();
    }
    if (blocks.isEmpty()) {
      throw error(whyEmpty(text));
    }
    requireNoStray(text.substring(from), skipping);
  }

  private static String whyEmpty(String text) {
    if (text.contains("\0")) {
      return "it is binary (DER, PKCS#12 or UTF-16), not PEM text";
    }
    return BEGIN_OR_COMMENT.matcher(text).results().anyMatch(it -> it.group().contains("-BEGIN "))
        ? "all of its blocks are commented out"
        : "it has no -----BEGIN line, so it is not PEM";
  }

  /** Returns whether a skipped block's END line is still to come. */
  private boolean requireNoStray(String between, boolean skipping) throws IOException {
    Matcher stray = STRAY.matcher(between);
    boolean endIsDue = skipping;
    while (stray.find()) {
      if (!endIsDue || !stray.group().endsWith("END")) {
        throw error(
            "the BEGIN line of its block number " + (blocks.size() + 1) + " is damaged or cut off");
      }
      endIsDue = false;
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
      if (block.label.equals("CERTIFICATE") || block.label.equals("X509 CERTIFICATE")) {
        try {
          found.add(
              (X509Certificate)
                  CertificateFactory.getInstance("X.509")
                      .generateCertificate(new ByteArrayInputStream(block.content)));
        } catch (CertificateException e) {
          throw error(
              "its certificate number "
                  + (found.size() + 1)
                  + " is damaged, or of a kind that the JDK cannot read: "
                  + e.getMessage(),
              e);
        }
      }
    }
    if (found.isEmpty()) {
      throw lacks("certificate");
    }
    return found;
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

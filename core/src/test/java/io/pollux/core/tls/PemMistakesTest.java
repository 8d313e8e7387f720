package io.pollux.core.tls;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pollux.core.Certificates;
import io.pollux.core.Identity;
import io.pollux.core.Trust;
import io.pollux.testing.Tool;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What people paste and append to PEM files is read or refused, and never dropped. */
class PemMistakesTest {
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16", "UTF-16LE", "x-UTF-16LE-BOM", "UTF-32LE"})
  void certificateInAWideEncodingIsRefused(String charset) throws Exception {
    assertRefused(text("intermediate.pem").getBytes(Charset.forName(charset)), "UTF-16", "UTF-8");
  }

  @ParameterizedTest
  @CsvSource({
    "x509 -outform DER -in, DER, openssl x509 -inform DER",
    "crl2pkcs7 -nocrl -outform DER -certfile, PKCS#7, openssl pkcs7",
    "crl2pkcs7 -nocrl -certfile, PKCS#7, openssl pkcs7 -print_certs",
    "pkcs12 -export -nokeys -passout pass: -in, PKCS#12, openssl pkcs12"
  })
  void certificateInAnotherFormatIsRefused(String conversion, String cause, String remedy)
      throws Exception {
    assertRefused(Files.readAllBytes(convert("intermediate.pem", conversion)), cause, remedy);
  }

  @ParameterizedTest
  @ValueSource(strings = {"CERTIFICATE", "CMS", "PKCS #7 SIGNED DATA"})
  void pkcs7IsKnownUnderAnyLabel(String label) throws Exception {
    String bundle = Files.readString(convert("intermediate.pem", "crl2pkcs7 -nocrl -certfile"));
    assertRefused(relabel(bundle, label).getBytes(UTF_8), "PKCS#7", "-print_certs");
  }

  @ParameterizedTest
  @CsvSource({
    "-----, \u2014\u2013, UTF-8, typographic dashes",
    "-----, \u2014\u2014-, UTF-8, typographic dashes",
    "-----, \u2014\u2013, windows-1252, typographic dashes",
    "-, \u2010, UTF-8, typographic dashes",
    "-, \u2212, UTF-8, typographic dashes",
    "(?m)-----$, \u2014\u2013, UTF-8, typographic dashes",
    "-----END, \u2014\u2013END, UTF-8, typographic dashes",
    "-----, &#8212;&#8211;, UTF-8, -----BEGIN",
    "-----, '', UTF-8, -----BEGIN",
    "-----.*, '', UTF-8, -----BEGIN",
    "(BEGIN|END) CERTIFICATE, begin certificate, UTF-8, -----BEGIN",
    "CERTIFICATE, CA CERTIFICATE, UTF-8, labelled CA CERTIFICATE"
  })
  void certificateWithAlteredLinesIsRefused(String from, String to, Charset charset, String cause)
      throws Exception {
    assertRefused(text("intermediate.pem").replaceAll(from, to).getBytes(charset), cause);
  }

  @Test
  void twoCertificatesInOneBlockAreRefused() throws Exception {
    var both = new ByteArrayOutputStream();
    both.write(Certificates.identity("intermediate").chain().getFirst().getEncoded());
    both.write(Certificates.identity("ca").chain().getFirst().getEncoded());
    String block =
        "-----BEGIN CERTIFICATE-----\n%s\n-----END CERTIFICATE-----\n"
            .formatted(Base64.getMimeEncoder().encodeToString(both.toByteArray()));
    assertRefused(block.getBytes(UTF_8), "a block of its own");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\0",
        "\u001a",
        "Shop \u2014 renewed in May \u2013 by Zo\u00eb\n",
        "BEGIN of the old ones\nEND\n",
        "# \u2014\u2013BEGIN CERTIFICATE\u2014\u2013\n",
        "-----BEGIN DH PARAMETERS-----\nMAYCARcCAQI=\n-----END DH PARAMETERS-----\n"
      })
  void whatHoldsNoCertificateIsPassedOver(String rest) throws Exception {
    Path file = Files.writeString(directory.resolve("chain"), text("alice.pem") + rest);
    assertThat(Identity.fromPem(file, Certificates.file("alice.key"))).hasToString("CN=alice");
  }

  @ParameterizedTest
  @CsvSource({
    "rsa, pkey, RSA PRIVATE KEY",
    "rsa, pkey, ENCRYPTED PRIVATE KEY",
    "rsa, rsa -traditional, PRIVATE KEY",
    "rsa, rsa -traditional, EC PRIVATE KEY",
    "localhost, pkey, EC PRIVATE KEY",
    "localhost, ec, PRIVATE KEY",
    "ed25519, pkey, EC PRIVATE KEY",
    "localhost, pkcs8 -topk8 -passout pass:sesame, PRIVATE KEY",
    "rsa, pkcs8 -topk8 -passout pass:sesame, RSA PRIVATE KEY",
    "localhost, ec -aes128 -passout pass:sesame, ENCRYPTED PRIVATE KEY"
  })
  void keyIsReadByWhatItIsAndNotByItsLabel(String name, String conversion, String label)
      throws Exception {
    Path key = convert(name + ".key", conversion + " -in");
    Files.writeString(key, relabel(Files.readString(key), label));
    char[] password = conversion.contains("sesame") ? "sesame".toCharArray() : null;
    assertThat(Identity.fromPem(Certificates.file(name + ".pem"), key, password))
        .hasToString("CN=" + name);
  }

  @ParameterizedTest
  @CsvSource({
    "rsa.key, pkey -pubout -in",
    "rsa.key, rsa -RSAPublicKey_out -in",
    "rsa.pem, x509 -in"
  })
  void whatIsOnlyLabelledAsAPrivateKeyIsNotCalledAMismatch(String file, String conversion)
      throws Exception {
    Path key = convert(file, conversion);
    Files.writeString(key, relabel(Files.readString(key), "PRIVATE KEY"));
    assertThatThrownBy(() -> Identity.fromPem(Certificates.file("rsa.pem"), key))
        .hasMessageContaining("PRIVATE KEY block holds something other than a private key");
  }

  /** Tries it behind a good certificate, before one, and alone. */
  private void assertRefused(byte[] part, String... words) throws IOException {
    byte[] good = text("alice.pem").getBytes(UTF_8);
    for (byte[][] parts : new byte[][][] {{good, part}, {part, good}, {part, {}}}) {
      Path file = Files.write(Files.write(directory.resolve("chain"), parts[0]), parts[1], APPEND);
      assertThatThrownBy(() -> Trust.fromPem(file))
          .isInstanceOf(IOException.class)
          .hasMessageStartingWith(file.toString())
          .hasMessageContainingAll(words);
      assertThatThrownBy(() -> Identity.fromPem(file, Certificates.file("alice.key")))
          .hasMessageContainingAll(words);
    }
  }

  private Path convert(String file, String conversion) throws Exception {
    Tool.run(
        directory, "openssl %s %s -out converted".formatted(conversion, Certificates.file(file)));
    return directory.resolve("converted");
  }

  private static String relabel(String pem, String label) {
    return pem.replaceAll("(-----(?:BEGIN|END) )[^-]+", "$1" + label);
  }

  private static String text(String name) throws IOException {
    return Files.readString(Certificates.file(name));
  }
}

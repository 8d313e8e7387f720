package io.pollux.core.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pollux.core.Certificates;
import io.pollux.core.Identity;
import io.pollux.core.Internals;
import io.pollux.core.Trust;
import io.pollux.testing.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PemTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({
    "localhost, pkey",
    "rsa, pkey",
    "ed25519, pkey",
    "localhost, ec",
    "localhost, ec -no_public",
    "localhost, ec -conv_form compressed",
    "rsa, rsa -traditional",
    "rsa, pkey -text"
  })
  void readsEachFormOfKey(String name, String conversion) throws Exception {
    assertThat(read(name, convert(name, conversion), null)).hasToString("CN=" + name);
  }

  @ParameterizedTest
  @CsvSource({
    "localhost, pkcs8 -topk8",
    "rsa, pkcs8 -topk8 -v2 aes128",
    "localhost, pkcs8 -topk8 -v2 aes192",
    "localhost, pkcs8 -topk8 -v2 des3",
    "localhost, pkcs8 -topk8 -v2 des3 -v2prf hmacWithSHA1",
    "localhost, pkcs8 -topk8 -v2prf hmacWithSHA224",
    "localhost, pkcs8 -topk8 -v2prf hmacWithSHA384",
    "localhost, pkcs8 -topk8 -v2prf hmacWithSHA512 -iter 100000",
    "localhost, pkcs8 -topk8 -v2prf hmacWithSHA512-224",
    "localhost, pkcs8 -topk8 -v2prf hmacWithSHA512-256 -noiter",
    "localhost, pkcs8 -topk8 -v1 PBE-SHA1-3DES",
    "ed25519, pkey -des3",
    "rsa, rsa -des3",
    "rsa, rsa -traditional -aes192",
    "localhost, ec -aes256",
    "rsa, rsa -traditional -aes128",
    "rsa, rsa -traditional -des3"
  })
  void encryptedKeyNeedsItsPassword(String name, String conversion) throws Exception {
    Path key = convert(name, conversion + " -passout pass:sesame");
    assertThat(read(name, key, "sesame")).hasToString("CN=" + name);
    assertThatThrownBy(() -> read(name, key, null))
        .hasMessage(key + ": the private key is encrypted, and no password was given");
    assertThatThrownBy(() -> read(name, key, "barley"))
        .hasMessage(key + ": the password of the private key is wrong");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "rsa:2048",
        "rsa:2048 -pkeyopt rsa_keygen_primes:3",
        "rsa-pss -pkeyopt rsa_keygen_bits:2048",
        "ec -pkeyopt ec_paramgen_curve:P-521",
        "ed448"
      })
  void readsWhatOpensslReqWritesByDefault(String kind) throws Exception {
    Tool.run(
        directory,
        "openssl req -x509 -subj /CN=a -passout pass:sesame -keyout key -out chain -newkey "
            + kind);
    assertThat(
            Identity.fromPem(
                directory.resolve("chain"), directory.resolve("key"), "sesame".toCharArray()))
        .hasToString("CN=a");
  }

  @ParameterizedTest
  @CsvSource({
    "pkcs8 -topk8, sésame 芝麻",
    "pkcs8 -topk8 -v2 des3, sésame 芝麻",
    "ec -aes128, sésame 芝麻",
    "pkcs8 -topk8, ''"
  })
  void passwordMayBeAnyText(String conversion, String password) throws Exception {
    Path key = convert("localhost", conversion + " -passout file:" + write(password + "\n"));
    assertThat(read("localhost", key, password)).hasToString("CN=localhost");
  }

  @Test
  void rightPasswordThatTheJdkCannotUseIsNotCalledWrong() throws Exception {
    Path key = convert("localhost", "pkcs8 -topk8 -v1 PBE-SHA1-3DES -passout file:" + write("é\n"));
    assertThatThrownBy(() -> read("localhost", key, "é"))
        .hasMessageContainingAll("not ASCII", "openssl pkcs8 -topk8");
  }

  /** One wrong password in 256 leaves a valid padding. */
  @ParameterizedTest
  @ValueSource(strings = {"ec -aes128", "pkcs8 -topk8 -noiter"})
  void everyWrongPasswordIsCalledWrong(String conversion) throws Exception {
    Path key = convert("localhost", conversion + " -passout pass:sesame");
    for (int i = 0; i < 2000; i++) {
      String guess = "barley" + i;
      assertThatThrownBy(() -> read("localhost", key, guess)).hasMessageEndingWith("is wrong");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "pkcs8 -topk8 -scrypt, scrypt",
    "pkcs8 -topk8 -v2 camellia256, Camellia",
    "pkcs8 -topk8 -v2 aria128, ARIA",
    "pkcs8 -topk8 -v2 aes-256-ofb, 2.16.840.1.101.3.4.1.43",
    "pkcs8 -topk8 -v1 PBE-SHA1-2DES, 1.2.840.113549.1.12.1.4",
    "ec -camellia128, CAMELLIA-128-CBC"
  })
  void encryptionThatIsNotReadIsNamedWithTheWayOut(String conversion, String name)
      throws Exception {
    Path key = convert("localhost", conversion + " -passout pass:sesame");
    assertThatThrownBy(() -> read("localhost", key, "sesame"))
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll(name, "openssl pkcs8 -topk8");
  }

  @Test
  void encryptedKeyThatHasLostALineIsCalledDamaged() throws Exception {
    String text = Files.readString(convert("rsa", "pkey -des3 -passout pass:sesame"));
    Path key = write(text.replace(text.lines().toList().get(5) + "\n", ""));
    assertThatThrownBy(() -> read("rsa", key, "sesame")).hasMessageContaining("damaged");
  }

  @ParameterizedTest
  @CsvSource({
    "(?m)^, #",
    "(?m)^, '  # '",
    "(?m)^, ;",
    "(?m)^, '// '",
    "(?m)^(?=-), #",
    "^, #",
    "^, \uFEFF#",
    "^, '# Åsa: '"
  })
  void blockThatIsCommentedOutIsSkipped(String where, String mark) throws Exception {
    String old = text("stranger.pem").replaceAll(where, mark);
    String oldKey = text("stranger.key").replaceAll(where, mark);
    Path file = write(old + text("alice.pem") + oldKey + text("alice.key") + old);
    assertThat(Identity.fromPem(file).chain()).isEqualTo(Certificates.identity("alice").chain());
    assertThatThrownBy(() -> Trust.fromPem(write(old))).hasMessageContaining("commented out");
  }

  @Test
  void commentMayQuoteABeginLineAndHidesNoDamage() throws Exception {
    String note = "# Paste everything from -----BEGIN CERTIFICATE----- on.\n";
    String good = text("alice.pem").strip() + text("alice.key");
    assertThat(Identity.fromPem(write(note + good))).hasToString("CN=alice");
    assertThatThrownBy(() -> Identity.fromPem(write(note + good + text("ca.pem").substring(30))))
        .hasMessageContaining("damaged or cut off");
  }

  @Test
  void oneUntidyFileHoldsTheKeyAndAChainInTheWrongOrder() throws Exception {
    String text =
        "\uFEFFBag Attributes\n    localKeyID: 01 02\n"
            + text("ca.pem")
            + Files.readString(convert("rsa", "rsa -traditional")).indent(4)
            + "subject=Zoë\n\n"
            + text("intermediate.pem")
            + text("rsa.pem").strip();
    Identity identity = Identity.fromPem(write(text.replace("\n", " \r\n")));
    assertThat(identity.chain())
        .map(it -> it.getSubjectX500Principal().getName())
        .containsExactly("CN=rsa", "CN=intermediate", "CN=ca");
  }

  @Test
  void anEcKeyIsFoundBehindAnAuthorityWithASmallerCurve() throws Exception {
    Tool.run(directory, "openssl ecparam -genkey -noout -name secp384r1 -out key");
    Path key = directory.resolve("key");
    Path leaf =
        new Issuer(directory)
            .sign(key, "/CN=leaf", "subjectAltName=DNS:a", Issuer.inDays(-1), Issuer.inDays(1));

    Identity identity = Identity.fromPem(write(text("ca.pem") + Files.readString(leaf)), key);

    assertThat(identity).hasToString("CN=leaf");
  }

  @Test
  void parametersAboveAnEcKeyArePassedOver() throws Exception {
    Tool.run(directory, "openssl ecparam -genkey -name secp384r1 -out key");
    Tool.run(directory, "openssl req -x509 -key key -subj /CN=Plain.Test -out certificate");
    Identity identity =
        Identity.fromPem(directory.resolve("certificate"), directory.resolve("key"));
    assertThat(Internals.credential(identity).names()).containsExactly("plain.test");
  }

  @Test
  void curveThatTheJdkLacksIsNotCalledAMismatch() throws Exception {
    Tool.run(directory, "openssl ecparam -genkey -name secp256k1 -out key");
    Tool.run(directory, "openssl req -x509 -key key -subj /CN=a -out certificate");
    assertThatThrownBy(
            () -> Identity.fromPem(directory.resolve("certificate"), directory.resolve("key")))
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll("cannot sign", "secp256k1");
  }

  @ParameterizedTest
  @CsvSource({
    "localhost.pem, alice.key, does not match the certificate in",
    "localhost.pem, rsa.key, not an EC key",
    "localhost.pem, localhost.pem, 'no private key, only CERTIFICATE'",
    "localhost.key, localhost.key, 'no certificate, only PRIVATE KEY'",
    "missing.pem, localhost.key, 'missing.pem: no such file'",
    "., localhost.key, directory"
  })
  void wrongFilesAreNamedWithTheCause(String certificate, String key, String cause) {
    assertThatThrownBy(
            () -> Identity.fromPem(Certificates.file(certificate), Certificates.file(key)))
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll(cause, Certificates.directory().toString());
  }

  @Test
  void damagedFilesAreNamedWithTheCause() throws Exception {
    String good = text("localhost.key");
    Map.of(
            good.substring(0, 100),
            "no END line",
            good.substring(0, 100) + good,
            "no END line",
            good.replaceFirst("\n.", "\n*"),
            "not valid Base64",
            good + text("alice.key"),
            "2 private keys",
            good.replace("PRIVATE", "OPENSSH PRIVATE"),
            "OPENSSH PRIVATE KEY cannot be used",
            "",
            "not PEM",
            "0\0\1",
            "binary",
            good + good.substring(8),
            "damaged or cut off",
            "x".repeat((4 << 20) + 1),
            "over 4 MiB")
        .forEach(
            (text, cause) ->
                assertThatThrownBy(() -> read("localhost", write(text), null))
                    .isInstanceOf(IOException.class)
                    .hasMessageContainingAll("written.pem", cause));
  }

  @Test
  void keyFromElsewhereMustMatchToo() {
    Identity alice = Certificates.identity("alice");
    assertThat(Identity.of(Internals.credential(alice).key(), alice.chain()))
        .hasToString("CN=alice");
    assertThatThrownBy(
            () ->
                Identity.of(Internals.credential(alice).key(), Certificates.identity("ca").chain()))
        .hasMessageContaining("does not match");
  }

  private Path convert(String name, String conversion) throws Exception {
    Tool.run(
        directory,
        "openssl "
            + conversion
            + " -in "
            + Certificates.file(name + ".key")
            + " -out converted.key");
    return directory.resolve("converted.key");
  }

  private static Identity read(String name, Path key, String password) throws IOException {
    return Identity.fromPem(
        Certificates.file(name + ".pem"), key, password == null ? null : password.toCharArray());
  }

  private static String text(String name) throws IOException {
    return Files.readString(Certificates.file(name));
  }

  private Path write(String text) throws IOException {
    return Files.writeString(directory.resolve("written.pem"), text);
  }

  @Test
  void aCertificateWithOpenSslsTrustRulesIsNotPassedOver() throws Exception {
    Path file =
        write(
            text("ca.pem") + text("stranger-ca.pem").replace("CERTIFICATE", "TRUSTED CERTIFICATE"));
    assertThatThrownBy(() -> Trust.fromPem(file)).hasMessageContaining("-clrtrust");
  }
}

package io.pollux.core.tls;

import static io.pollux.core.tls.Issuer.inDays;
import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pollux.core.Certificates;
import io.pollux.core.Identity;
import io.pollux.core.Listener;
import io.pollux.core.ListenerOptions;
import io.pollux.core.Probe;
import io.pollux.core.ServerTls;
import io.pollux.core.Variant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Certificates that are kept beside their renewals. */
@ParameterizedClass
@EnumSource(
    value = Variant.class,
    names = {"TLS_PLAIN", "TLS_OPENSSL_PLAIN"})
class RenewalTest extends TlsSuite {
  private static final String AUTHORITY = "basicConstraints=critical,CA:TRUE";

  @ParameterizedTest
  @CsvSource({
    // The first one's days, then the second one's key and names, then the name that is asked for.
    "-9, -1, localhost, DNS:a.shop.test, a.shop.test",
    "1, 9, localhost, DNS:a.shop.test, a.shop.test",
    "-9, -1, rsa, DNS:a.shop.test, a.shop.test",
    "-9, -1, alice, DNS:*.shop.test, a.shop.test",
    "-9, -1, alice, 'DNS:a.shop.test,IP:127.0.0.1', 127.0.0.1",
    "-9, -1, alice, 'DNS:b.shop.test,DNS:a.shop.test,IP:127.0.0.1', 127.0.0.1"
  })
  void validIdentityIsShownBeforeOneThatIsNot(
      int from, int until, String key, String names, String asked) throws Exception {
    Path old = sign("localhost", "old", "DNS:a.shop.test", inDays(from), inDays(until));
    Path renewed = sign(key, "renewed", names, inDays(-1), inDays(1));
    ServerTls.Builder tls = ServerTls.builder(identity("localhost", old), identity(key, renewed));
    assertThat(shownBy(tls, asked)).isEqualTo("CN=renewed");
  }

  @Test
  void orderDecidesAmongTheValidAndAmongTheExpired() throws Exception {
    Identity first = identity("alice", sign("alice", "first", "DNS:a", inDays(-1), inDays(1)));
    Identity longer = identity("alice", sign("alice", "longer", "DNS:a", inDays(-1), inDays(9)));
    assertThat(shownBy(ServerTls.builder(first, longer), "a")).isEqualTo("CN=first");

    Identity old = identity("alice", sign("alice", "old", "DNS:b", inDays(-9), inDays(-1)));
    ServerTls.Builder tls = ServerTls.builder(first, old).onHandshakeFailure((_, _) -> {});
    assertThatThrownBy(() -> shownBy(tls, "b")).hasStackTraceContaining("CertificateExpired");
  }

  @ParameterizedTest
  @ValueSource(strings = {"alice", "localhost"})
  void fileWithBothSendsTheRenewalAlone(String oldKey) throws Exception {
    Identity identity =
        identity(
            "alice",
            sign(oldKey, "old", "DNS:a", inDays(-9), inDays(-1)),
            sign("alice", "renewed", "DNS:a", inDays(-1), inDays(1)));
    assertThat(identity).hasToString("CN=renewed");
    assertThat(identity.chain()).hasSize(1);
    assertThat(shownBy(ServerTls.builder(identity), "a")).isEqualTo("CN=renewed");

    ServerTls.Builder strict = server("localhost").requireClientCertificate(Certificates.trust());
    get(dial(listen(strict, probe).address(), client().identity(identity), new Probe()));
    assertThat(peerName(probe.awaitOpen())).isEqualTo("CN=renewed");
  }

  @Test
  void renewalTakesOverWhileTheServerRuns() throws Exception {
    Instant change = Instant.now().plusSeconds(2);
    ServerTls tls =
        ServerTls.of(
            identity(
                "alice",
                sign("alice", "old", "DNS:a", inDays(-1), change),
                sign("alice", "renewed", "DNS:a", change, inDays(1))));
    Listener listener = loop().listen(ANY_PORT, ListenerOptions.of(tls), ECHO);
    until("the old one has expired", () -> Instant.now().isAfter(change));
    assertThat(peerName(get(dial(listener.address(), client().serverName("a"), probe))))
        .isEqualTo("CN=renewed");
  }

  @ParameterizedTest
  @CsvSource({"intermediate, -1, 2", "stranger, -1, 2", "stranger, 1, 3"})
  void chainGoesThroughTheIssuerThatIsValidAndSignedIt(String oldKey, int until, int length)
      throws Exception {
    Issuer root = new Issuer(directory);
    Path old = root.sign(key(oldKey), "/CN=middle", AUTHORITY, inDays(-9), inDays(until));
    Path renewed = root.sign(key("intermediate"), "/CN=middle", AUTHORITY, inDays(-1), inDays(1));
    Path own =
        new Issuer(directory, renewed, key("intermediate"))
            .sign(key("alice"), "/CN=own", "subjectAltName=DNS:a", inDays(-1), inDays(1));
    Identity identity = identity("alice", own, old, renewed);
    X509Certificate issuer = identity("intermediate", renewed).chain().getFirst();
    assertThat(identity.chain()).hasSize(length).element(1).isEqualTo(issuer);
    assertThat(shownBy(ServerTls.builder(identity), "a")).isEqualTo("CN=own");
  }

  private String shownBy(ServerTls.Builder tls, String name) throws Exception {
    return peerName(get(dial(listen(tls, ECHO).address(), client().serverName(name), new Probe())));
  }

  private Path sign(String key, String name, String names, Instant from, Instant until)
      throws Exception {
    return new Issuer(directory)
        .sign(key(key), "/CN=" + name, "subjectAltName=" + names, from, until);
  }

  private static Path key(String name) {
    return Certificates.file(name + ".key");
  }

  private Identity identity(String key, Path... certificates) throws IOException {
    StringBuilder text = new StringBuilder();
    for (Path certificate : certificates) {
      text.append(Files.readString(certificate));
    }
    return Identity.fromPem(Files.writeString(directory.resolve("joined.pem"), text), key(key));
  }
}

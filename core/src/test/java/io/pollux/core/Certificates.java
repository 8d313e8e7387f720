package io.pollux.core;

import io.pollux.testing.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.HashMap;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;

/** Test authorities and certificates, which openssl makes once per run. */
public final class Certificates {
  private static final String EC_KEY = "ec -pkeyopt ec_paramgen_curve:P-256";
  private static Path directory;

  // By the engine that the system property names.
  private static final Map<String, ServerTls> SERVERS = new HashMap<>();
  private static final Map<String, ClientTls> CLIENTS = new HashMap<>();

  private Certificates() {}

  public static synchronized Path directory() {
    if (directory == null) {
      Tool.assumeInstalled("openssl");
      try {
        directory = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "certificates");
        make("ca", EC_KEY, null, null);
        make("stranger-ca", EC_KEY, null, null);
        make("intermediate", EC_KEY, "ca", null);
        make("localhost", EC_KEY, "ca", "DNS:localhost,IP:127.0.0.1");
        make("rsa", "rsa:2048", "intermediate", "DNS:localhost,IP:127.0.0.1");
        make("ed25519", "ed25519", "ca", "DNS:localhost");
        make("wildcard", EC_KEY, "ca", "DNS:*.shop.test");
        make("exact", EC_KEY, "ca", "DNS:www.shop.test,DNS:intranet");
        make("alice", EC_KEY, "ca", "DNS:alice");
        make("stranger", EC_KEY, "stranger-ca", "DNS:localhost");
        Files.writeString(
            file("rsa.pem"), Files.readString(file("intermediate.pem")), StandardOpenOption.APPEND);
      } catch (Exception e) {
        throw new AssertionError(e);
      }
    }
    return directory;
  }

  private static void make(String name, String key, String issuer, String names) throws Exception {
    Tool.run(
        directory,
        "openssl req -x509 -days 2 -nodes -newkey %s -subj /CN=%s -keyout %2$s.key -out %2$s.pem"
                .formatted(key, name)
            + (issuer == null ? "" : " -CA %s.pem -CAkey %1$s.key".formatted(issuer))
            + (names == null
                ? ""
                : " -addext basicConstraints=CA:FALSE -addext subjectAltName=" + names));
  }

  public static Path file(String name) {
    return directory().resolve(name);
  }

  public static Identity identity(String name) {
    try {
      return Identity.fromPem(file(name + ".pem"), file(name + ".key"));
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  public static Trust trust() {
    return Trust.of(identity("ca").chain());
  }

  public static synchronized ServerTls server() {
    return SERVERS.computeIfAbsent(
        System.getProperty("pollux.tls"), _ -> ServerTls.of(identity("localhost")));
  }

  public static synchronized ClientTls client() {
    return CLIENTS.computeIfAbsent(
        System.getProperty("pollux.tls"), _ -> ClientTls.trusting(trust()));
  }

  /** Returns a context made of the JDK's parts alone, which trusts the test authority. */
  public static SSLContext jdkContext(String... identities) {
    try {
      KeyStore store = KeyStore.getInstance("JKS");
      store.load(null, null);
      for (String name : identities) {
        Identity identity = identity(name);
        store.setKeyEntry(
            name,
            identity.credential().key(),
            new char[0],
            identity.chain().toArray(X509Certificate[]::new));
      }
      KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
      keys.init(store, new char[0]);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), new TrustManager[] {trust().manager}, null);
      return context;
    } catch (GeneralSecurityException | IOException e) {
      throw new AssertionError(e);
    }
  }
}

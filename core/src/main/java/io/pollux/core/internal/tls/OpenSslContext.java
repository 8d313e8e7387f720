package io.pollux.core.internal.tls;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pollux.core.internal.control.Alpn;
import io.pollux.linux.openssl.SslContext;
import io.pollux.linux.openssl.SslError;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * One side's identities, trust and sessions, for OpenSSL's engines. Pollux chooses and checks the
 * certificates as it does for the JDK's, so the two agree. Safe for any thread.
 */
public final class OpenSslContext {
  static final Duration SESSION_AGE_MAX = Duration.ofDays(1);

  private final long madeNanos = System.nanoTime();

  final OpenSslSettings settings;
  private final CredentialChooser chooser;
  private final @Nullable X509TrustManager trust;

  /** OpenSSL holds one certificate of each type, so each choice of them has a context. */
  private final Map<List<Credential>, SslContext> contexts =
      Collections.synchronizedMap(new HashMap<>());

  /** Every server's connection begins in this one, which has the keys of its tickets. */
  private final SslContext first;

  final TicketCache tickets = new TicketCache();

  /** With no trust managers, it has the JDK's. What OpenSSL will not take is refused now. */
  public OpenSslContext(
      OpenSslSettings settings, List<Credential> credentials, TrustManager @Nullable [] managers) {
    this.settings = settings;
    chooser = new CredentialChooser(credentials);
    try {
      trust =
          !settings.verifiesPeers()
              ? null
              : Stream.of(managers == null ? defaultTrust() : managers)
                  .map(X509TrustManager.class::cast)
                  .findFirst()
                  .orElseThrow(
                      () -> new IllegalArgumentException("client certificates need a Trust"));
      for (Credential credential : credentials) {
        contextOf(List.of(credential));
      }
      first = contextOf(credentialsFor(""));
    } catch (SSLException | GeneralSecurityException e) {
      throw new IllegalArgumentException("OpenSSL's engine cannot be set up: " + e.getMessage(), e);
    }
  }

  private static TrustManager[] defaultTrust() throws GeneralSecurityException {
    TrustManagerFactory factory =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init((KeyStore) null);
    return factory.getTrustManagers();
  }

  /**
   * A session is good for one name, and for a day at most, since resuming it checks no certificate.
   */
  public TlsEngine server(String name, @Nullable Alpn alpn, SharedBios shared) throws SSLException {
    long day = (System.nanoTime() - madeNanos) / SESSION_AGE_MAX.toNanos();
    OpenSslEngine engine = new OpenSslEngine(this, first, List.of(), null, alpn, shared);
    try {
      engine.resumeOnlyWithin(
          MessageDigest.getInstance("SHA-256")
              .digest((day + " " + name.toLowerCase(Locale.ROOT)).getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException | SSLException e) {
      engine.close();
      throw new SSLException("a session's id cannot be set", e);
    }
    return engine;
  }

  /** See {@link JdkEngine#client}. */
  public TlsEngine client(
      HostName host, int port, boolean sendsIrregular, @Nullable Alpn alpn, SharedBios shared)
      throws SSLException {
    List<Credential> shown = credentialsFor("");
    return new OpenSslEngine(
        this,
        contextOf(shown),
        shown,
        new OpenSslEngine.Server(
            host, port, requireNonNullElse(settings.serverNames, host.serverNames(sendsIrregular))),
        alpn,
        shared);
  }

  /** Returns the first of each type of key. A client shows only one. */
  List<Credential> credentialsFor(String serverName) {
    Set<String> types = new HashSet<>();
    List<Credential> chosen = new ArrayList<>(1);
    for (Credential credential : chooser.candidatesFor(serverName)) {
      if (types.add(settings.client ? "" : credential.key().getAlgorithm())) {
        chosen.add(credential);
      }
    }
    return chosen;
  }

  SslContext contextOf(List<Credential> credentials) throws SSLException {
    SslContext context = contexts.get(credentials);
    if (context != null) {
      return context;
    }
    context = settings.newContext();
    try {
      for (Credential credential : credentials) {
        byte[] key = credential.key().getEncoded();
        if (key == null) {
          throw new SSLException("the key of " + credential + " cannot be exported");
        }
        context.addIdentity(key, encode(credential.chain()));
      }
      for (byte[] authority :
          encode(
              settings.client || trust == null ? List.of() : List.of(trust.getAcceptedIssuers()))) {
        context.nameAuthority(authority);
      }
    } catch (CertificateException | SslError e) {
      throw new SSLException(e.getMessage() + ", for " + credentials, e);
    }
    contexts.put(credentials, context);
    return context;
  }

  private static List<byte[]> encode(List<X509Certificate> certificates)
      throws CertificateException {
    List<byte[]> encoded = new ArrayList<>();
    for (X509Certificate certificate : certificates) {
      encoded.add(certificate.getEncoded());
    }
    return encoded;
  }

  void checkTrusted(List<X509Certificate> chain) throws CertificateException {
    X509Certificate[] certificates = chain.toArray(X509Certificate[]::new);
    if (settings.client) {
      requireNonNull(trust)
          .checkServerTrusted(certificates, "UNKNOWN"); // the JDK's word for "it signs"
    } else {
      requireNonNull(trust)
          .checkClientTrusted(certificates, chain.getFirst().getPublicKey().getAlgorithm());
    }
  }
}

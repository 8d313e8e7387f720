package io.pollux.core.internal.tls.keys;

import static java.util.Objects.requireNonNullElse;

import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedKeyManager;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/**
 * The key manager that picks the certificate for the name that a client asked for: an exact match,
 * else a wildcard, else the first. One that is valid at the handshake goes before any that is not.
 * An alias is an index in the list.
 */
public final class CredentialChooser extends X509ExtendedKeyManager {
  private final List<Credential> credentials;
  private final Map<String, List<Integer>> byName = new HashMap<>();

  /** The first, and any with the same names, such as one with another type of key. */
  private final List<Integer> sameNames;

  /** Those that share a name with the first, as its renewal does. */
  private final List<Integer> sharingAName;

  public CredentialChooser(List<Credential> credentials) {
    this.credentials = credentials;
    for (int i = 0; i < credentials.size(); i++) {
      for (String name : credentials.get(i).names()) {
        byName.computeIfAbsent(name, _ -> new ArrayList<>()).add(i);
      }
    }
    List<String> first = credentials.isEmpty() ? List.of() : credentials.getFirst().names();
    sameNames =
        IntStream.range(0, credentials.size())
            .filter(i -> credentials.get(i).names().equals(first))
            .boxed()
            .toList();
    sharingAName =
        first.stream().flatMap(name -> named(name).stream()).distinct().sorted().toList();
  }

  /** Returns the contexts of the JDK's engines. The trust is null if no peer is checked. */
  public static Periods<SSLContext> contexts(
      List<Credential> credentials, @Nullable X509ExtendedTrustManager trust) {
    CredentialChooser chooser = new CredentialChooser(credentials);
    return new Periods<>(trust, chooser::contextFor, System::currentTimeMillis);
  }

  private SSLContext contextFor(Period period) {
    // An empty array spares a server that checks no client the loading of the JDK's authorities.
    TrustManager[] trust = Stream.ofNullable(period.trust).toArray(TrustManager[]::new);
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(new KeyManager[] {this}, trust, null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("TLS cannot be set up: " + e.getMessage(), e);
    }
  }

  @Override
  public @Nullable String chooseEngineServerAlias(
      String keyType, Principal[] issuers, SSLEngine engine) {
    return firstOfType(indexesFor(requestedName(engine)), List.of(keyType));
  }

  /** Takes a name in lower case, and returns the best first. */
  public List<Credential> candidatesFor(String name) {
    return indexesFor(name).stream().map(credentials::get).toList();
  }

  private List<Integer> indexesFor(String name) {
    if (credentials.size() == 1) {
      return sameNames;
    }
    List<Integer> candidates = best(named(name), named(CertificateNames.wildcardFor(name)));
    return candidates.isEmpty() ? best(sameNames, sharingAName) : candidates;
  }

  @Override
  public @Nullable String chooseEngineClientAlias(
      String[] keyTypes, Principal[] issuers, SSLEngine engine) {
    return firstOfType(best(sameNames, sharingAName), List.of(keyTypes));
  }

  private List<Integer> named(String name) {
    return byName.getOrDefault(name, List.of());
  }

  /** With none valid it still gives some, so that the peer can say what is wrong with them. */
  private List<Integer> best(List<Integer> preferred, List<Integer> others) {
    return Stream.of(valid(preferred), valid(others), preferred)
        .filter(candidates -> !candidates.isEmpty())
        .findFirst()
        .orElse(others);
  }

  private List<Integer> valid(List<Integer> candidates) {
    return candidates.stream().filter(i -> credentials.get(i).isValidNow()).toList();
  }

  private static String requestedName(SSLEngine engine) {
    if (engine.getHandshakeSession() instanceof ExtendedSSLSession session) {
      for (SNIServerName name : session.getRequestedServerNames()) {
        if (name instanceof SNIHostName host) {
          return host.getAsciiName().toLowerCase(Locale.ROOT);
        }
      }
    }
    // JDK 25 asks again to resume a session, before it has read the name. We have, and left it
    // here.
    return requireNonNullElse(engine.getPeerHost(), "").toLowerCase(Locale.ROOT);
  }

  private @Nullable String firstOfType(List<Integer> candidates, List<String> keyTypes) {
    return candidates.stream()
        .filter(i -> keyTypes.contains(credentials.get(i).key().getAlgorithm()))
        .findFirst()
        .map(String::valueOf)
        .orElse(null);
  }

  @Override
  public X509Certificate[] getCertificateChain(String alias) {
    return credentials.get(Integer.parseInt(alias)).chain().toArray(X509Certificate[]::new);
  }

  @Override
  public PrivateKey getPrivateKey(String alias) {
    return credentials.get(Integer.parseInt(alias)).key();
  }

  // The rest serves the JDK's own sockets, which never see this manager.

  @Override
  public String @Nullable [] getClientAliases(String keyType, Principal[] issuers) {
    return null;
  }

  @Override
  public @Nullable String chooseClientAlias(String[] keyTypes, Principal[] issuers, Socket socket) {
    return null;
  }

  @Override
  public String @Nullable [] getServerAliases(String keyType, Principal[] issuers) {
    return null;
  }

  @Override
  public @Nullable String chooseServerAlias(String keyType, Principal[] issuers, Socket socket) {
    return null;
  }
}

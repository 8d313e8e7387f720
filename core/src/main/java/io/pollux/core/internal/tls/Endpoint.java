package io.pollux.core.internal.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pollux.core.internal.control.Alpn;
import io.pollux.linux.Printable;
import java.nio.ByteBuffer;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSession;

/**
 * One side's engine, and the check that it cannot be left to make.
 *
 * @param jdk whether the engine is the JDK's own
 * @param names the peer's certificate must have one of them, unless there are none
 */
public record Endpoint(SSLEngine engine, boolean jdk, List<HostName> names) {
  /** The name is what the client asks for. */
  public static Endpoint server(SSLContext context, String name, Consumer<SSLParameters> adjust) {
    SSLEngine engine = context.createSSLEngine(name, -1);
    engine.setUseClientMode(false);
    SSLParameters parameters = engine.getSSLParameters();
    adjust.accept(parameters);
    engine.setSSLParameters(parameters);
    return new Endpoint(engine, isJdk(context), List.of());
  }

  /**
   * The JDK checks a regular name in mid-handshake, where it can send an alert. Other providers may
   * take the setting and check nothing, and the JDK finds no certificate good for an irregular
   * name.
   *
   * @param sendsIrregular whether to ask for the name even if it is irregular
   */
  public static Endpoint client(
      SSLContext context,
      HostName host,
      int port,
      boolean sendsIrregular,
      Consumer<SSLParameters> adjust) {
    boolean jdk = isJdk(context);
    // Conscrypt makes an SNIHostName of the host, which throws for an irregular one.
    SSLEngine engine =
        jdk || !host.isIrregular()
            ? context.createSSLEngine(host.toString(), port)
            : context.createSSLEngine();
    engine.setUseClientMode(true);
    SSLParameters parameters = engine.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    parameters.setServerNames(host.serverNames(jdk && sendsIrregular));
    adjust.accept(parameters);

    String algorithm = parameters.getEndpointIdentificationAlgorithm();
    boolean turnedOff = algorithm == null || algorithm.isEmpty();
    if (host.isIrregular()) {
      parameters.setEndpointIdentificationAlgorithm(null);
    }
    engine.setSSLParameters(parameters);
    return new Endpoint(
        engine,
        jdk,
        turnedOff || (jdk && !host.isIrregular()) ? List.of() : acceptable(host, parameters));
  }

  private static boolean isJdk(SSLContext context) {
    return context.getProvider().getName().equals("SunJSSE");
  }

  /** As in the JDK, a name that the user's parameters ask for is as good as the host's. */
  private static List<HostName> acceptable(HostName host, SSLParameters parameters) {
    List<HostName> names = new ArrayList<>(List.of(host));
    List<SNIServerName> asked = parameters.getServerNames();
    if (asked != null && !asked.isEmpty() && asked.getFirst() instanceof SNIHostName name) {
      names.add(new HostName(name.getAsciiName()));
    }
    return names;
  }

  /** For when the handshake is done, before any of the user's bytes have moved. */
  public void checkPeer() throws SSLException {
    if (names.isEmpty()) {
      return;
    }
    SSLSession session = engine.getSession();
    X509Certificate shown = (X509Certificate) session.getPeerCertificates()[0];
    if (names.stream().noneMatch(name -> name.matches(shown))) {
      session.invalidate();
      List<String> actual =
          Stream.concat(
                  CertificateNames.hosts(shown).stream(),
                  CertificateNames.addresses(shown).stream().map(address -> "IP " + address))
              .limit(8)
              .map(name -> Printable.of(name.getBytes(UTF_8)))
              .toList();
      throw new SSLHandshakeException(
          "the certificate lacks the name %s: it is for %s".formatted(names.getFirst(), actual));
    }
  }

  /**
   * Returns whether the handshake is done before the server has judged this client's certificate,
   * or its lack of one. Only the request for it tells a client of the server's algorithms.
   */
  public boolean finishesUnjudged() {
    SSLSession session = engine.getSession();
    return engine.getUseClientMode()
        && session.getProtocol().equals("TLSv1.3")
        && (!(session instanceof ExtendedSSLSession extended)
            || extended.getPeerSupportedSignatureAlgorithms().length > 0);
  }

  /** For an engine that has not begun a handshake. */
  public void release() {
    release(ByteBuffer.allocate(0));
  }

  /**
   * Conscrypt keeps a pipe and native memory until both directions are closed and it has nothing
   * left to send. The JDK holds nothing, and would take this for an error.
   */
  public void release(ByteBuffer scratch) {
    if (jdk) {
      return;
    }
    try {
      engine.closeOutbound();
      while (engine.wrap(ByteBuffer.allocate(0), scratch.clear()).bytesProduced() > 0) {
        // Nobody is left to read it.
      }
      engine.closeInbound();
    } catch (SSLException | RuntimeException _) {
      // The connection has its ending already, and the collector frees the rest.
    }
  }

  /** A server that shares none of them with its client goes on without ALPN, as if it had none. */
  public Endpoint offering(Alpn alpn) {
    SSLParameters parameters = engine.getSSLParameters();
    if (parameters.getApplicationProtocols().length > 0) {
      return this;
    }
    if (engine.getUseClientMode()) {
      parameters.setApplicationProtocols(alpn.protocols().toArray(String[]::new));
      engine.setSSLParameters(parameters);
    } else if (engine.getHandshakeApplicationProtocolSelector() == null) {
      engine.setHandshakeApplicationProtocolSelector(
          (running, asked) ->
              alpn.protocols().stream()
                  .filter(asked::contains)
                  .filter(it -> alpn.suits(it, running.getHandshakeSession().getCipherSuite()))
                  .findFirst()
                  .orElse(""));
    }
    return this;
  }
}

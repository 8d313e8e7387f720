package io.pollux.httpserver;

import static io.pollux.testing.Waits.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsExchange;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import io.pollux.testing.Tool;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HttpsTest extends Servers {
  private static final char[] PASSWORD = "password".toCharArray();
  private static SSLContext context;
  private static SSLContext anonymous;

  @BeforeAll
  static void makeKeys(@TempDir Path directory) throws Exception {
    Tool.makeCertificate(directory);
    Tool.run(
        directory,
        "openssl pkcs12 -export -in cert.pem -inkey key.pem -out keys.p12 -passout pass:password");
    KeyStore store = KeyStore.getInstance(directory.resolve("keys.p12").toFile(), PASSWORD);
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(store, PASSWORD);
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    anonymous = SSLContext.getInstance("TLS");
    anonymous.init(null, trust.getTrustManagers(), null);
  }

  private HttpsServer serving(
      Consumer<HttpsParameters> settings, Function<SSLSession, Object> answers) throws Exception {
    HttpsServer server = stoppedLater(provider().createHttpsServer(ANY_PORT, 0));
    assertThat(server.getHttpsConfigurator()).isNull();
    server.setHttpsConfigurator(
        new HttpsConfigurator(context) {
          @Override
          public void configure(HttpsParameters parameters) {
            assertThat(parameters.getHttpsConfigurator()).isSameAs(this);
            super.configure(parameters);
            settings.accept(parameters);
          }
        });
    assertThat(
            server
                .createContext(
                    "/",
                    exchange ->
                        answer(exchange, answers.apply(((HttpsExchange) exchange).getSSLSession())))
                .getServer())
        .isSameAs(server);
    server.start();
    return server;
  }

  private Wire dial(HttpsServer server, SSLContext own) throws IOException {
    return leaks.closeLater(
        new Wire(own.getSocketFactory().createSocket("localhost", server.getAddress().getPort())));
  }

  @Test
  void theConfiguratorIsAskedForEachClient() throws Exception {
    BlockingQueue<InetSocketAddress> clients = new LinkedBlockingQueue<>();
    Iterator<String> versions = List.of("TLSv1.2", "TLSv1.3").iterator();
    HttpsServer server =
        serving(
            parameters -> {
              clients.add(parameters.getClientAddress());
              parameters.setSSLParameters(new SSLParameters(null, new String[] {versions.next()}));
            },
            SSLSession::getProtocol);
    for (String version : List.of("TLSv1.2", "TLSv1.3")) {
      Wire client = dial(server, anonymous);
      assertThat(client.get("/").body()).isEqualTo(version);
      assertThat(next(clients).getPort()).isEqualTo(client.localPort());
    }
    assertThatThrownBy(() -> server.setHttpsConfigurator(new HttpsConfigurator(context)))
        .isInstanceOf(IllegalStateException.class);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @SuppressWarnings("deprecation")
  void aClientCertificateCanBeRequired(boolean byTheOldSetters) throws Exception {
    String suite = "TLS_CHACHA20_POLY1305_SHA256";
    HttpsServer server =
        serving(
            parameters -> {
              SSLParameters strict = new SSLParameters(new String[] {suite});
              strict.setNeedClientAuth(true);
              parameters.setSSLParameters(byTheOldSetters ? null : strict);
              if (byTheOldSetters) {
                parameters.setNeedClientAuth(true);
                parameters.setCipherSuites(new String[] {suite});
              }
            },
            session ->
                session.getCipherSuite()
                    + " "
                    + (catchThrowable(session::getPeerPrincipal) == null));
    assertThat(dial(server, context).get("/").body()).isEqualTo(suite + " true");
    assertThatThrownBy(() -> dial(server, anonymous).get("/"))
        .isInstanceOfAny(SSLException.class, SocketException.class, EOFException.class);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void http2IsOfferedOnlyIfTheConfiguratorListsIt(boolean lists) throws Exception {
    String[] both = {"h2", "http/1.1"};
    SSLParameters own = new SSLParameters();
    own.setApplicationProtocols(lists ? both : new String[0]);
    HttpsServer server = serving(it -> it.setSSLParameters(own), SSLSession::getProtocol);
    try (SSLSocket client =
        (SSLSocket)
            anonymous.getSocketFactory().createSocket("localhost", server.getAddress().getPort())) {
      SSLParameters asked = client.getSSLParameters();
      asked.setApplicationProtocols(both);
      client.setSSLParameters(asked);
      client.startHandshake();
      assertThat(client.getApplicationProtocol()).isEqualTo(lists ? "h2" : "");
    }
  }
}

package io.pollux.bench.peers;

import io.pollux.bench.loads.HttpLoad;
import io.pollux.core.ClientTls;
import io.pollux.http.HttpClient;
import io.pollux.http.Request;
import io.pollux.http.Response;
import io.pollux.scheduler.Handlers;
import io.pollux.scheduler.Scheduler;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/**
 * An HTTP client with its futures on its one I/O thread. Arguments: {@code pollux} or {@code jdk},
 * and for HTTP/2 under TLS the certificate to trust.
 */
public final class HttpClients {
  /** Long enough for requests to stand still while the other client warms up. */
  private static final Duration DEADLINE = Duration.ofMinutes(10);

  private HttpClients() {}

  public static void main(String[] args) throws Exception {
    SSLContext tls = args.length == 1 ? SSLContext.getDefault() : trusting(Path.of(args[1]));
    URI url =
        URI.create(
            (args.length == 1 ? "http://127.0.0.1:" : "https://localhost:")
                + ClientScript.awaitBackend().getPort()
                + "/plaintext");
    Supplier<CompletableFuture<String>> client =
        args[0].equals("jdk") ? jdk(url, tls) : pollux(url, tls);
    client.get().join(); // or the JDK would open a connection for each, and close all but one
    // The JDK's pool has no limit, so there are only as many requests as there should be
    // connections.
    for (int i = 0; i < ClientScript.CONNECTIONS; i++) {
      ClientScript.repeat(_ -> client.get(), HttpLoad.GREETING);
    }
    new CompletableFuture<Void>().join(); // the JDK's threads are daemons
  }

  private static SSLContext trusting(Path certificate) throws Exception {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    store.setCertificateEntry(
        "backend",
        CertificateFactory.getInstance("X.509")
            .generateCertificate(new ByteArrayInputStream(Files.readAllBytes(certificate))));
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return context;
  }

  private static Supplier<CompletableFuture<String>> pollux(URI url, SSLContext tls) {
    Scheduler scheduler = Scheduler.builder().loops(1).handlers(Handlers.onLoop()).start();
    HttpClient client =
        HttpClient.builder(scheduler)
            .http2(true)
            .pingTimeout(DEADLINE)
            .tls(ClientTls.builder(tls).handshakeTimeout(DEADLINE).build())
            .build();
    Request request = Request.of("GET", url);
    return () -> client.send(request, DEADLINE).thenApply(HttpClients::text);
  }

  private static String text(Response response) {
    try {
      return response.body().text();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Supplier<CompletableFuture<String>> jdk(URI url, SSLContext tls) {
    var client =
        java.net.http.HttpClient.newBuilder()
            .version(
                java.net.http.HttpClient.Version.valueOf(
                    url.getScheme().equals("https") ? "HTTP_2" : "HTTP_1_1"))
            .sslContext(tls)
            .executor(Runnable::run)
            .build();
    HttpRequest request = HttpRequest.newBuilder(url).timeout(DEADLINE).build();
    return () ->
        client
            .sendAsync(request, HttpResponse.BodyHandlers.ofString())
            .thenApply(HttpResponse::body);
  }
}

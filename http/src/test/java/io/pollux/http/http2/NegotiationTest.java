package io.pollux.http.http2;

import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.core.ClientTls;
import io.pollux.core.Connection;
import io.pollux.core.Identity;
import io.pollux.core.ListenerOptions;
import io.pollux.core.ServerTls;
import io.pollux.http.Backends;
import io.pollux.http.Headers;
import io.pollux.http.HttpClient;
import io.pollux.http.HttpHandler;
import io.pollux.http.HttpRequester;
import io.pollux.http.HttpServer;
import io.pollux.http.Request;
import io.pollux.http.Response;
import io.pollux.testing.Tool;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which version a connection speaks. */
class NegotiationTest extends Http2Fixture {
  private static final HttpHandler VERSION = request -> Response.text(request.version());

  private String version(HttpClient.Builder client, HttpServer server) throws Exception {
    return get(client.build().send(Request.get("https://localhost:" + server.port())))
        .body()
        .text();
  }

  @Test
  void underTlsItIsSpokenUnlessEitherEndTurnsItOff() throws Exception {
    ServerTls tls = serverTls().build();
    HttpServer usual = server().tls(tls).serve(ANY_PORT, VERSION);
    HttpServer refusing = server().http2(false).tls(tls).serve(ANY_PORT, VERSION);
    HttpClient.Builder client = client().tls(clientTls().build());
    assertThat(version(client, usual)).isEqualTo("HTTP/2.0");
    assertThat(version(client, refusing)).isEqualTo("HTTP/1.1");
    assertThat(version(client.http2(false), usual)).isEqualTo("HTTP/1.1");
  }

  @Test
  void aListOfTheUsersOwnStands() throws Exception {
    HttpServer narrow =
        server().tls(serverTls().applicationProtocols("http/1.1").build()).serve(ANY_PORT, VERSION);
    assertThat(version(client().tls(clientTls().build()), narrow)).isEqualTo("HTTP/1.1");
    HttpServer wide =
        server()
            .listener(
                ListenerOptions.of(serverTls().applicationProtocols("h2", "http/1.1").build()))
            .serve(ANY_PORT, VERSION);
    assertThat(version(client().tls(clientTls().applicationProtocols("h2").build()), wide))
        .isEqualTo("HTTP/2.0");
    assertThat(version(client().tls(clientTls().applicationProtocols("http/1.1").build()), wide))
        .isEqualTo("HTTP/1.1");
  }

  @Test
  void aClientWithOtherProtocolsOrWeakCiphersGetsHttp1() throws Exception {
    HttpServer server = server().tls(serverTls().build()).serve(ANY_PORT, VERSION);
    assertThat(version(client().tls(clientTls().applicationProtocols("http/1.0").build()), server))
        .isEqualTo("HTTP/1.1");
    for (String cipher : List.of("CBC", "GCM")) {
      ClientTls older =
          clientTls()
              .versions("TLSv1.2")
              .parameters(
                  it ->
                      it.setCipherSuites(
                          new String[] {"TLS_ECDHE_ECDSA_WITH_AES_128_" + cipher + "_SHA256"}))
              .build();
      assertThat(version(client().tls(older), server))
          .isEqualTo(cipher.equals("GCM") ? "HTTP/2.0" : "HTTP/1.1");
    }
  }

  @Test
  void aNewCertificateIsStillServedWithIt() throws Exception {
    ServerTls tls = serverTls().build();
    HttpServer server = server().tls(tls).serve(ANY_PORT, VERSION);
    Tool.makeCertificate(directory);
    tls.setIdentities(
        Identity.fromPem(directory.resolve("cert.pem"), directory.resolve("key.pem")));
    assertThat(version(client().tls(clientTls().build()), server)).isEqualTo("HTTP/2.0");
  }

  @ParameterizedTest
  @CsvSource({"true, 1", "false, 20"})
  void aBurstOpensOneConnectionUntilItKnowsTheVersion(boolean http2, int connections)
      throws Exception {
    BlockingQueue<Pending> pending = new LinkedBlockingQueue<>();
    HttpServer server =
        server().http2(http2).tls(serverTls().build()).serve(ANY_PORT, handingTo(pending));
    HttpClient client = client().tls(clientTls().build()).build();
    for (int i = 0; i < 20; i++) {
      var _ = client.send(Request.get("https://localhost:" + server.port()));
    }
    until("all have come", () -> pending.size() == 20);
    assertThat(server.stats().connections()).isEqualTo(connections);
  }

  @ParameterizedTest
  @ValueSource(strings = {"h2c", "https"})
  void anUpgradeTakesAConnectionOfHttp1(String scheme) throws Exception {
    ServerTls tls = serverTls().build();
    HttpServer.Builder builder = scheme.equals("https") ? server().tls(tls) : server();
    String url =
        scheme
            + "://localhost:"
            + builder
                .serve(
                    ANY_PORT,
                    request ->
                        request.path().equals("/")
                            ? VERSION.handle(request)
                            : Response.upgrade("other", _ -> _ -> {}))
                .port();
    HttpClient.Builder client = client().tls(clientTls().build());
    for (HttpRequester requester : List.of(client.build(), client.backends(List.of(url)))) {
      String base = requester instanceof Backends ? "" : url;
      assertThat(get(requester.send(Request.get(base + "/"))).body().text()).isEqualTo("HTTP/2.0");
      CompletableFuture<Connection> switched = new CompletableFuture<>();
      get(
          requester.upgrade(
              Request.get(base + "/up").withHeader("Upgrade", "other"),
              (_, connection) -> {
                switched.complete(connection);
                return _ -> {};
              }));
      requester.close();
      get(get(switched).closed());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"h2c", "https"})
  void itPassesThroughAForwardProxysTunnel(String scheme) throws Exception {
    ServerTls tls = serverTls().build();
    HttpServer origin =
        (scheme.equals("https") ? server().tls(tls) : server()).serve(ANY_PORT, VERSION);
    HttpServer proxy =
        serve(
            request -> {
              Connection onward =
                  get(request.peer().loop().connect(origin.address(), _ -> _ -> {}));
              return Response.tunnel(
                  client -> {
                    var _ = Connection.pipe(client, onward);
                    return _ -> {};
                  });
            });
    HttpClient client = client().tls(clientTls().build()).proxy(url(proxy)).build();
    assertThat(get(client.send(Request.get(scheme + "://localhost:1/"))).body().text())
        .isEqualTo("HTTP/2.0");
  }

  @Test
  void anOfferToUpgradeIsIgnored() throws Exception {
    Request offer =
        Request.get(url(serve(VERSION)))
            .withHeaders(
                Headers.of(
                    "Connection",
                    "Upgrade, HTTP2-Settings",
                    "Upgrade",
                    "h2c",
                    "HTTP2-Settings",
                    ""));
    assertThat(get(client().build().send(offer)).body().text()).isEqualTo("HTTP/1.1");
  }
}

package io.pollux.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.pollux.core.Identity;
import io.pollux.core.ServerTls;
import io.pollux.http.HttpHandler;
import io.pollux.http.HttpServer;
import io.pollux.http.Response;
import io.pollux.http.WebOrigin;
import io.pollux.http.websocket.WebSocketOptions;
import io.pollux.http.websocket.WebSockets;
import io.pollux.testing.Tool;
import java.io.IOException;
import java.io.InputStream;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which origins are the same, to a WebSocket and to CORS, and how proxies bear on that. */
class OriginsTest extends Fixture {
  private static final HttpHandler SOCKET =
      WebSockets.handler(
          WebSocketOptions.builder().allowOrigins("https://friend.test"::equals).build(),
          _ -> _ -> {});

  private void assertHandshake(HttpHandler site, String fields, int status) throws IOException {
    String handshake =
        """
        GET / HTTP/1.1\r
        Connection: Upgrade\r
        Upgrade: websocket\r
        Sec-WebSocket-Version: 13\r
        Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r
        """;
    InputStream in = send(serve(site), handshake + fields + "\r\n\r\n").getInputStream();

    assertThat(readThrough(in, "\r\n\r\n")).startsWith("HTTP/1.1 " + status);
    if (status == 403) {
      assertThat(readThrough(in, "\n")).contains("allowOrigins");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "app.test, http://app.test, 101",
    "app.test, https://app.test, 101",
    "app.test, ws://app.test, 101",
    "app.test, wss://app.test, 101",
    "App.Test, HTTP://APP.test:80, 101",
    "app.test, https://app.test:443, 101",
    "app.test, http://app.test/, 101",
    "app.test:80, http://app.test, 101",
    "app.test:443, https://app.test, 101",
    "my_app:8080, ws://my_app:8080, 101",
    "[::1]:80, http://[::1], 101",
    "app.test, wss://Friend.test:443, 101",
    "app.test, http://friend.test, 403",
    "app.test, http://app.test:443, 403",
    "app.test:443, http://app.test, 403",
    "app.test:80, https://app.test, 403",
    "app.test:8080, http://app.test, 403",
    "app.test, http://app.test:8080, 403",
    "app.test, http://app.test., 403",
    "app.test, ftp://app.test, 403",
    "app.test, http://app.test@other.test, 403",
    "app.test, http://app.test/ http://other.test, 403",
    "app.test, app.test, 403",
    "null, null, 403"
  })
  void aWebSocketComparesSchemeHostAndPort(String host, String origin, int status)
      throws IOException {
    assertHandshake(SOCKET, "Host: " + host + "\r\nOrigin: " + origin, status);
  }

  @ParameterizedTest
  @CsvSource({
    "127.0.0.1, https, https://app.test, 101",
    "127.0.0.1, wss, https://app.test, 101",
    "127.0.0.1, http, http://app.test, 101",
    "127.0.0.1, https, http://app.test, 403",
    "127.0.0.1, https, https://inner, 403",
    "10.0.0.1, https, https://app.test, 403"
  })
  void behindATrustedProxyTheOwnOriginIsWhatTheClientAskedFor(
      String trusted, String scheme, String origin, int status) throws IOException {
    String fields =
        """
        Host: inner\r
        X-Forwarded-Proto: %s\r
        X-Forwarded-Host: app.test\r
        Forwarded: proto=%1$s;host=app.test\r
        Origin: %s"""
            .formatted(scheme, origin);

    assertHandshake(SOCKET.filteredBy(Forwarded.trusting(trusted).withHostField()), fields, status);
    assertHandshake(
        SOCKET.filteredBy(Forwarded.trusting(trusted).withStandardField()), fields, status);
  }

  @ParameterizedTest
  @CsvSource({
    "https://app.test:443, https://app.test, true",
    "HTTP://App.Test:80, http://app.test, true",
    "https://app.test, https://APP.test:443, true",
    "capacitor://localhost, capacitor://localhost, true",
    "https://app.test, http://app.test, false",
    "https://app.test, https://app.test:80, false",
    "https://app.test:8443, https://app.test, false"
  })
  void corsComparesThemTooAndRepeatsTheSpelling(String allowed, String origin, boolean passes)
      throws Exception {
    HttpHandler site = _ -> Response.of(204);

    Response response = fetch(serve(site.filteredBy(Cors.allowing(allowed))), "Origin", origin);

    assertThat(response.header("Access-Control-Allow-Origin")).isEqualTo(passes ? origin : null);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "null",
        "app.test",
        "https://*.test",
        "https://a.test/x",
        "https://a.test:x",
        "https://a.test:65536",
        "https://me@a.test",
        "https://bücher.test"
      })
  void corsRefusesWhatNoBrowserWouldSend(String origin) {
    assertThatIllegalArgumentException().isThrownBy(() -> Cors.allowing(origin));
  }

  @Test
  void aPageInTheClearIsAnotherOriginToAServerUnderTls() throws Exception {
    Tool.makeCertificate(directory);
    Identity identity =
        Identity.fromPem(directory.resolve("cert.pem"), directory.resolve("key.pem"));
    HttpServer server =
        HttpServer.builder(scheduler)
            .tls(ServerTls.builder(identity).build())
            .serve(
                ANY_PORT,
                request ->
                    Response.text(
                        Stream.of("http://app.test", "https://app.test")
                            .filter(it -> WebOrigin.parse(it).isTargetOf(request))
                            .collect(Collectors.joining(" "))));

    assertThat(
            Tool.run(
                directory,
                "curl --noproxy * -ksS -H Host:app.test https://127.0.0.1:" + server.port()))
        .isEqualTo("https://app.test");
  }
}

package io.pollux.http;

import static io.pollux.testing.Waits.get;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.core.ClientTls;
import io.pollux.core.Identity;
import io.pollux.core.ServerTls;
import io.pollux.core.Trust;
import io.pollux.testing.Tool;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Both sides against programs that we did not write, in the clear and under TLS. */
@ParameterizedClass
@ValueSource(strings = {"http", "https"})
class InteropTest extends Fixture {
  private final byte[] content = randomBytes(3 * MIB);

  @Parameter String scheme;
  private Path certificate;

  @BeforeEach
  void makeFiles() throws Exception {
    Tool.makeCertificate(directory);
    certificate = directory.resolve("cert.pem");
    Files.write(directory.resolve("content"), content);
  }

  private String serve() throws IOException {
    HttpServer.Builder server = server();
    if (scheme.equals("https")) {
      server.tls(
          ServerTls.builder(Identity.fromPem(certificate, directory.resolve("key.pem")))
              .onHandshakeFailure((_, _) -> {})
              .build());
    }
    Router router =
        new Router()
            .any("/echo", HttpHandler.streaming(ECHO))
            .post("/whole", ECHO)
            .get("/hello", TARGET)
            .files("/files", directory);
    return scheme + "://localhost:" + server.serve(ANY_PORT, router).port();
  }

  @Test
  void curl() throws Exception {
    String url = serve();
    for (String words :
        List.of(
            "--data-binary @content URL/whole",
            "-T content URL/echo",
            "-T content -H Transfer-Encoding:chunked URL/echo",
            "--http1.0 URL/files/content",
            "--http2 URL/files/content")) {
      Files.deleteIfExists(directory.resolve("got"));
      Tool.run(
          directory,
          "curl --noproxy * -4sSf --cacert cert.pem -o got " + words.replace("URL", url));
      assertThat(directory.resolve("got")).as(words).hasBinaryContent(content);
    }
    Files.write(directory.resolve("got"), Arrays.copyOf(content, 1000));
    Tool.run(
        directory,
        "curl --noproxy * -4sSf --cacert cert.pem -o got -C - " + url + "/files/content");
    assertThat(directory.resolve("got")).as("resumed").hasBinaryContent(content);
  }

  @Test
  void wrk() throws Exception {
    assertThat(
            Tool.run(
                directory,
                "wrk -t1 -c8 -d2s --timeout 10s "
                    + serve().replace("localhost", "127.0.0.1")
                    + "/hello"))
        .containsPattern(" [1-9]\\d* requests in")
        .doesNotContain("Socket errors", "Non-2xx");
  }

  @Test
  void theJdksClient() throws Exception {
    String url = serve();
    try (var client = java.net.http.HttpClient.newBuilder().sslContext(jdkTrust()).build()) {
      for (var body :
          List.of(
              BodyPublishers.ofByteArray(content),
              BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(content)))) {
        var request =
            HttpRequest.newBuilder(URI.create(url + "/whole"))
                .expectContinue(true)
                .POST(body)
                .build();
        assertThat(client.send(request, BodyHandlers.ofByteArray()).body()).isEqualTo(content);
      }
    }
  }

  @Test
  void nginx() throws Exception {
    String origin = scheme + "://localhost:" + startNginx(scheme.equals("https") ? "ssl" : "");
    HttpClient client =
        client().tls(ClientTls.trusting(Trust.fromPem(certificate))).followRedirects(1).build();
    assertThat(get(client.send(Request.get(origin + "/moved"))).body().bytes()).isEqualTo(content);
    assertThat(get(client.send(Request.of("HEAD", origin + "/content"))).header("Content-Length"))
        .isEqualTo("3145728");
    assertThat(
            get(client.send(
                    Request.of("PUT", origin + "/copy")
                        .withBody(Body.of(new ByteArrayInputStream(content)))))
                .status())
        .isEqualTo(201);
    Response packed =
        get(client.stream(Request.get(origin + "/copy").withHeader("Accept-Encoding", "gzip")));
    assertThat(packed.header("Transfer-Encoding")).isEqualTo("chunked");
    assertThat(new GZIPInputStream(new ByteArrayInputStream(packed.body().bytes())).readAllBytes())
        .isEqualTo(content);
    for (int i = 0; i < 10; i++) { // nginx ends each connection after three
      assertThat(get(client.send(Request.post(origin + "/missing", Body.of("a")))).status())
          .isEqualTo(404);
    }
    if (scheme.equals("https")) {
      assertThat(failureOf(client().build().send(Request.get(origin))))
          .hasMessageContaining("phase HANDSHAKE");
      assertThat(failureOf(client.send(Request.get(origin.replace("localhost", "other.test")))))
          .hasMessageContaining("other.test");
    }
  }
}

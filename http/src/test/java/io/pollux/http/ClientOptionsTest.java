package io.pollux.http;

import static io.pollux.testing.Waits.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pollux.core.ClientTls;
import io.pollux.core.Connection;
import io.pollux.core.Identity;
import io.pollux.core.ListenerOptions;
import io.pollux.core.ServerTls;
import io.pollux.core.Trust;
import io.pollux.testing.Tool;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A client's default headers, gzip and forward proxy. */
class ClientOptionsTest extends Fixture {
  private static final Headers KEY = Headers.of("Proxy-Authorization", "Basic a2V5");

  private static Response gzipped(Body body) {
    return Response.of(200).withHeader("Content-Encoding", "gzip").withBody(body);
  }

  private static byte[] byTheJdk(byte[] plain) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(plain);
    }
    return packed.toByteArray();
  }

  @Test
  void aDefaultHeaderYieldsToTheRequestsOwn() throws Exception {
    Request request = Request.get(url(serve(it -> Response.text("" + it.headers().all("X-Key")))));
    HttpClient client = client().header("X-Key", "usual").build();

    assertThat(get(client.send(request)).body().text()).isEqualTo("[usual]");
    assertThat(get(client.send(request.withHeader("x-key", "own"))).body().text())
        .isEqualTo("[own]");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void gzipIsUndoneUpToTheLimitAndDamageIsAnError(boolean streamed) throws Exception {
    byte[] plain = randomBytes(MIB);
    byte[] packed = byTheJdk(plain);
    byte[] altered = packed.clone();
    altered[1000]++;
    String url = url(serve(it -> gzipped(it.body())));
    HttpClient client = client().decompress(MIB).build();
    Function<byte[], Callable<byte[]>> fetch =
        bytes ->
            () -> {
              Request request = Request.post(url, Body.of(bytes));
              Response response = get(streamed ? client.stream(request) : client.send(request));
              assertThat(response.header("Content-Encoding")).isNull();
              return response.body().bytes();
            };

    assertThat(fetch.apply(packed).call()).isEqualTo(plain);
    assertThatThrownBy(fetch.apply(byTheJdk(new byte[MIB + 1]))::call)
        .hasMessageContaining("" + MIB);
    assertThatThrownBy(fetch.apply(Arrays.copyOf(packed, packed.length - 1))::call)
        .hasMessageContaining("gzip");
    assertThatThrownBy(fetch.apply(altered)::call).hasMessageContaining("gzip");
  }

  @Test
  void aCompressedStreamIsFlushedWheneverItFallsQuiet() throws Exception {
    CompletableFuture<BodyFeed> feed = new CompletableFuture<>();
    String url = url(serve(_ -> gzipped(Body.fedBy(feed::complete).gzipped())));
    InputStream raw = get(client().build().stream(Request.get(url))).body().stream();

    get(feed).offer("one");
    try (InputStream plain = new GZIPInputStream(raw)) {
      assertThat(plain.readNBytes(3)).asString().isEqualTo("one");
      get(feed).offer("two");
      get(feed).finish();
      assertThat(plain.readAllBytes()).asString().isEqualTo("two");
    }
  }

  @Test
  void aPlainRequestGoesToTheProxyWithItsWholeUrl() throws Exception {
    Mock proxy = mock();
    var response =
        client().proxy(proxy.url(), KEY).build().send(Request.get("http://origin.test:81/a?b"));
    Wire wire = proxy.accept();

    Wire.Message asked = wire.readHead();
    wire.send("HTTP/1.1 204 OK\r\n\r\n");

    assertThat(asked.firstLine()).isEqualTo("GET http://origin.test:81/a?b HTTP/1.1");
    assertThat(asked.fields())
        .containsEntry("Host", "origin.test:81")
        .containsKey("Proxy-Authorization");
    assertThat(get(response).status()).isEqualTo(204);
  }

  @Test
  void httpsPassesThroughATunnelAndTheOriginSeesNoneOfTheProxysHeaders() throws Exception {
    Tool.makeCertificate(directory);
    Path certificate = directory.resolve("cert.pem");
    HttpServer origin =
        server()
            .listener(
                ListenerOptions.of(
                    ServerTls.of(Identity.fromPem(certificate, directory.resolve("key.pem")))))
            .serve(ANY_PORT, it -> Response.text("key " + it.header("Proxy-Authorization")));
    HttpServer proxy =
        serve(
            request -> {
              if (request.header("Proxy-Authorization") == null
                  || !request.target().equals("localhost:1")) {
                return Response.of(407);
              }
              return Response.tunnel(
                  near -> {
                    near.pause();
                    var _ =
                        near.loop()
                            .connect(origin.address(), _ -> _ -> {})
                            .thenCompose(far -> Connection.pipe(near, far));
                    return _ -> {};
                  });
            });
    HttpClient.Builder client = client().tls(ClientTls.trusting(Trust.fromPem(certificate)));
    Request request = Request.get("https://localhost:1/");

    assertThat(failureOf(client.proxy(url(proxy)).build().send(request)))
        .hasMessageContaining("407");
    assertThat(get(client.proxy(url(proxy), KEY).build().send(request)).body().text())
        .isEqualTo("key null");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Transfer-Encoding: chunked", "Connection: close"})
  void aBodyThatIsMarkedGzipMayTurnOutEmpty(String framing) throws Exception {
    Mock origin = mock();
    var call = client().decompress(MIB).build().stream(Request.get(origin.url()));
    Wire wire = origin.accept();
    wire.readHead();
    wire.send("HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n" + framing + "\r\n\r\n");
    Response response = get(call);
    wire.send(framing.endsWith("chunked") ? "0\r\n\r\n" : "").socket.shutdownOutput();

    assertThat(response.body().bytes()).isEmpty();
  }
}

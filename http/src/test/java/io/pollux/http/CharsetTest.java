package io.pollux.http;

import static io.pollux.testing.Waits.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Text is read and written in the charset that its message declares. */
class CharsetTest extends Fixture {
  private static final HttpHandler AS_TEXT = request -> Response.text(request.body().text());

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "text/plain|636166c3a9|café",
        "text/plain; charset=ISO-8859-1|636166e9|café",
        "text/plain;CHARSET=\"latin1\"; x=y|636166e9|café",
        "text/plain; note=\"a;charset=utf-16\"; charset=windows-1252|80|€",
        "application/json; charset=utf-16|feff00e9|é",
        "text/html; charset=Shift_JIS|93fa967b|日本",
        "text/plain; charset=|c3a9|é"
      })
  void everyBodyIsReadAsDeclared(String type, String hex, String text) throws Exception {
    byte[] bytes = HexFormat.of().parseHex(hex);
    HttpServer server =
        serve(
            new Router()
                .post("/whole", AS_TEXT)
                .post("/streamed", HttpHandler.streaming(AS_TEXT))
                .get(
                    "/",
                    request -> {
                      Response plain = Response.of(200).withHeader("Content-Type", type);
                      return request.header("Accept-Encoding") == null
                          ? plain.withBody(Body.writtenBy(out -> out.write(bytes)))
                          : plain
                              .withHeader("Content-Encoding", "gzip")
                              .withBody(Body.of(bytes).gzipped());
                    }));
    for (HttpClient client : List.of(client().build(), client().decompress(MIB).build())) {
      assertThat(get(client.send(Request.get(url(server)))).body().text()).isEqualTo(text);
      assertThat(get(client.stream(Request.get(url(server)))).body().text()).isEqualTo(text);
      for (String path : List.of("/whole", "/streamed")) {
        Request post =
            Request.post(url(server) + path, Body.writtenBy(out -> out.write(bytes)))
                .withHeader("Content-Type", type);
        assertThat(get(client.send(post)).body().text()).isEqualTo(text);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"text/plain,400,not valid UTF-8", "text/plain; charset=klingon,415,charset"})
  void bytesThatAreNoTextFailWithTheCause(String type, int status, String cause) throws Exception {
    Wire.Message refusal =
        open(AS_TEXT).ask(head("POST /", "Content-Type: " + type, "Content-Length: 4") + "café");
    Response received =
        Response.of(200).withHeader("Content-Type", type).withBody(Body.of(new byte[] {-23}));

    assertThat(refusal.status()).isEqualTo(status);
    assertThat(refusal.body()).contains(cause);
    assertThatIOException().isThrownBy(received.body()::text).withMessageContaining(cause);
  }

  @Test
  void textIsSentInTheDeclaredCharset() throws Exception {
    String latin = "text/plain; charset=ISO-8859-1";
    Response response = Response.text("café").withHeader("Content-Type", latin);

    assertThat(open(_ -> response).ask(head("GET /")).body()).isEqualTo("café");
    assertThat(response.withHeader("Content-Type", "text/plain").body().bytes()).hasSize(5);
    assertThat(Request.post("/", Body.of("é")).withHeader("Content-Type", latin).body().bytes())
        .containsExactly(0xe9);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> response.withBody(Body.of("日本")))
        .withMessageContaining("ISO-8859-1");
  }

  @ParameterizedTest
  @CsvSource({"gzip,415", "br,415", "'identity, gzip',415", "Identity,200"})
  void aCompressedRequestIsNoText(String coding, int status) throws Exception {
    String request =
        head(
            "POST /",
            "Content-Type: text/plain; charset=latin1",
            "Content-Encoding: " + coding,
            "Content-Length: 1");

    assertThat(open(AS_TEXT).ask(request + "a").status()).isEqualTo(status);
  }

  @Test
  void aCompressedResponseIsNoText() throws Exception {
    Response packed =
        Response.of(200)
            .withHeader("Content-Type", "text/plain; charset=latin1")
            .withHeader("Content-Encoding", "gzip")
            .withBody(Body.of("a").gzipped());
    Response received = get(client().build().send(Request.get(url(serve(_ -> packed)))));

    assertThatIOException()
        .isThrownBy(received.body()::text)
        .withMessageContaining("Content-Encoding");
  }
}

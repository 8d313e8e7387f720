package io.pollux.http;

import static io.pollux.testing.Waits.get;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.core.Listener;
import io.pollux.testing.Tool;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The same bytes go to curl, to the client, and through a proxy to a strict reader. In the table,
 * {@code ~} stands for CRLF.
 */
class SloppyServerTest extends Fixture {
  private static final String OK = "HTTP/1.1 200 OK~";
  private static final String HI = "Content-Length: 2~~hi";
  private static final String CHUNKED = "Transfer-Encoding: chunked~~";

  static Stream<String> readable() {
    return Stream.of(
        "HTTP/1.1 200 OK\nX-A: true\nContent-Length: 2\n\nhi",
        OK + "X-A: true\nContent-Length: 2~\nhi",
        OK + "X-A: true\r~" + HI,
        OK + "X-A : true~" + HI,
        OK + "X-A:\t true \t~" + HI,
        OK + "X-A:~ true~" + HI,
        OK + "X B: 1~X-A: true~" + HI,
        OK + "Set-Cookie: a=\1b\177~X-A: true~" + HI,
        "HTTP/1.1  200  OK~X-A: true~" + HI,
        "HTTP/1.1 200~X-A: true~" + HI,
        "HTTP/1.1 999 Request denied~X-A: true~" + HI,
        OK + "X-A: true~Content-Length: 2~" + HI,
        OK + "X-A: true~Content-Length: 2, 2~~hi",
        OK + "X-A: true~Content-Length: 002~" + HI,
        OK + "X-A: true~Content-Length: 2 \t~~hi",
        OK + "X-A: true~Transfer-Encoding: Chunked \t~~2~hi~0~~",
        OK + "X-A: true~" + CHUNKED + "2  \t~hi~0 ~~",
        OK + "X-A: true~" + CHUNKED + "2 ; a = b c~hi~0~~",
        OK + "X-A: true~" + CHUNKED + "2\nhi\n0\n\n",
        OK + "X-A: true~" + CHUNKED + "2~hi~0~T : 1\n\n",
        "HTTP/1.1 100 Continue\n\n" + OK + "X-A: true~" + HI,
        OK + "X-A: true~" + HI + "~");
  }

  /** Answers every request with these bytes, and keeps the connection. */
  private String serveRaw(String response) throws IOException {
    byte[] bytes = response.replace("~", "\r\n").getBytes(ISO_8859_1);
    Listener listener =
        scheduler()
            .loops()
            .getFirst()
            .listen(
                ANY_PORT,
                connection ->
                    input -> {
                      if ("".equals(input.readLine())) {
                        connection.write(bytes);
                      }
                    });
    return "http://127.0.0.1:" + listener.port();
  }

  @ParameterizedTest
  @MethodSource("readable")
  void theClientReadsWhatCurlReadsAndAProxyPassesOnACleanForm(String response) throws Exception {
    String url = serveRaw(response);
    String byCurl = Tool.run(directory, "curl --noproxy * -sS -w :%{http_code} " + url);
    assertThat(byCurl).startsWith("hi:");

    Response read = get(client().build().send(Request.get(url)));
    assertThat(read.body().text() + ":" + read.status()).isEqualTo(byCurl);
    assertThat(read.header("X-A")).isEqualTo("true");

    Backends backends = client().backends(List.of(url));
    Wire.Message passed = open(request -> Reply.later(backends.stream(request))).ask(head("GET /"));
    assertThat(passed.body() + ":" + passed.status()).isEqualTo(byCurl);
    assertThat(passed.fields()).containsEntry("X-A", "true");
    assertThat(passed.fields().getOrDefault("Content-Length", "2")).isEqualTo("2");
    assertThat(passed.fields())
        .allSatisfy((name, value) -> assertThat(name + ":" + value).matches("[\\w-]+:[ -~]*"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        OK + "Content-Length: 1~" + HI,
        OK + "Content-Length: 2, 1~~hi",
        OK + "Content-Length: 2~" + CHUNKED + "2~hi~0~~"
      })
  void whatCouldBeFramedInTwoWaysIsAnError(String response) throws Exception {
    assertThat(failureOf(client().build().send(Request.get(serveRaw(response)))))
        .hasMessageContaining("Content-Length");
  }
}

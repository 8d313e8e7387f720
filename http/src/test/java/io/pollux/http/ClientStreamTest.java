package io.pollux.http;

import static io.pollux.testing.Waits.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.InputStream;
import java.io.OutputStream;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A client's streamed responses, and its pools. */
class ClientStreamTest extends Fixture {
  private static final String BEGUN = "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\na";

  @Test
  void aBodyComesNoFasterThanItIsReadAndClosingItEndsTheConnection() throws Exception {
    Mock mock = mock();
    var response = client().connections(SMALL_BUFFERS).build().stream(Request.get(mock.url()));
    Wire wire = mock.accept().send("HTTP/1.1 200 OK\r\n\r\n");
    OutputStream out = withSmallBuffers(wire.socket).getOutputStream();
    byte[] piece = new byte[16 * KIB];
    AtomicLong sent = new AtomicLong();
    Future<Void> sending =
        leaks.inBackground(
            () -> {
              while (sent.addAndGet(piece.length) < 256 * MIB) {
                out.write(piece);
              }
            });
    try (InputStream in = get(response).body().stream()) {
      assertThat(in.read()).isZero();
      assertThat(awaitStill(sent)).isLessThan(IN_TRANSIT_BYTES_MAX);
      assertThat(sending).as("the writer, blocked").isNotDone();
    }
    assertThat(failureOf(sending)).isInstanceOf(SocketException.class);
  }

  @ParameterizedTest
  @CsvSource({"true,no more of the body came", "false,nobody began to read"})
  void aBodyThatStandsStillOrIsForgottenGivesItsConnectionUp(boolean read, String why)
      throws Exception {
    Mock mock = mock();
    var response =
        client().progressTimeout(Duration.ofMillis(500)).build().stream(Request.get(mock.url()));
    Wire wire = mock.accept().send(BEGUN);
    Body body = get(response).body();
    if (!read) {
      wire.expectReset();
    }
    assertThatExceptionOfType(SocketTimeoutException.class)
        .isThrownBy(body::bytes)
        .withMessageContaining(why);
  }

  @Test
  void anUploadThatKeepsMovingOutlastsTheDeadlineOfAStream() throws Exception {
    Body slow =
        Body.writtenBy(
            out -> {
              for (int i = 0; i < 30; i++) {
                get(scheduler().sleep(Duration.ofMillis(50)));
                out.write("a");
              }
            });
    Response response =
        get(client().build().stream(Request.post(url(serve(ECHO)), slow), Duration.ofSeconds(1)));
    assertThat(response.body().text()).hasSize(30);
  }

  @Test
  void closingTheClientLetsABodyFinish() throws Exception {
    Mock mock = mock();
    HttpClient client = client().build();
    var response = client.stream(Request.get(mock.url()));
    Wire wire = mock.accept();
    wire.readHead();
    wire.send(BEGUN);
    Body body = get(response).body();
    client.close();
    wire.send("bcdefghi").expectEnd();
    assertThat(body.text()).isEqualTo("abcdefghi");
    assertThatExceptionOfType(RejectedExecutionException.class)
        .isThrownBy(() -> client.send(Request.get(mock.url())));
  }

  @Test
  void poolsAreByOriginAndUnusedOnesAreForgotten() throws Exception {
    HttpServer server =
        serve(request -> Response.text(request.header("Host")).withHeader("Connection", "close"));
    HttpClient client = client().build();
    for (int i = 0; i < 200; i++) {
      String host = "host" + i + ".test:" + server.port();
      assertThat(get(client.send(Request.get("http://" + host))).body().text()).isEqualTo(host);
    }
    assertThat(client.stats()).hasSizeBetween(1, 64);
  }

  @Test
  void backendsShareTheLoadAndOutliveAMember() throws Exception {
    HttpServer a = serve(_ -> Response.text("a"));
    HttpServer b = serve(_ -> Response.text("b"));
    Backends backends = client().backends(List.of(url(a)));
    assertThat(backends.add(url(b) + "/")).isTrue();
    assertThat(backends.add(url(b))).isFalse();
    assertThat(answersOf(backends)).containsOnly("a", "b");
    a.close();
    assertThat(answersOf(backends)).containsOnly("b");
    assertThat(backends.remove(url(b))).isTrue();
    assertThat(failureOf(backends.send(Request.get("/")))).hasMessageContaining("phase CONNECT");
    assertThatIllegalArgumentException().isThrownBy(() -> backends.add(url(b) + "/path"));
    assertThatIllegalArgumentException().isThrownBy(() -> backends.send(Request.get(url(b))));
  }

  private static List<String> answersOf(Backends backends) throws Exception {
    List<String> answers = new ArrayList<>();
    for (var response : Stream.generate(() -> backends.send(Request.get("/"))).limit(50).toList()) {
      answers.add(get(response).body().text());
    }
    return answers;
  }
}

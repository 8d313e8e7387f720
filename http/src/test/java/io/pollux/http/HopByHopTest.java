package io.pollux.http;

import static io.pollux.testing.Waits.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.pollux.core.ClientTls;
import io.pollux.core.Identity;
import io.pollux.core.ServerTls;
import io.pollux.core.Trust;
import io.pollux.testing.TimerHold;
import io.pollux.testing.Tool;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What concerns one hop: connection options, trailers, interim responses and the version. */
class HopByHopTest extends Fixture {
  @Test
  void anUpgradeSurvivesNewHeaders() throws Exception {
    Wire wire = open(_ -> Response.upgrade("raw", _ -> _ -> {}).withHeaders(Headers.of("X", "1")));

    Wire.Message switched =
        wire.send(head("GET /", "Connection: upgrade", "Upgrade: raw")).readHead();

    assertThat(switched.status()).isEqualTo(101);
    assertThat(switched.fields())
        .isEqualTo(Map.of("X", "1", "Upgrade", "raw", "Connection", "Upgrade"));
  }

  @Test
  void aHandlersConnectionOptionsAreSentWithPolluxsOwn() throws Exception {
    Wire wire =
        open(
            _ ->
                Response.of(200)
                    .withHeaders(Headers.of("Connection", "X-Hop, keep-alive", "X-Hop", "1")));

    assertThat(wire.ask(head("GET /")).fields())
        .containsEntry("Connection", "X-Hop")
        .containsEntry("X-Hop", "1");
    assertThat(wire.ask(head("GET /", "Connection: close")).fields())
        .containsEntry("Connection", "X-Hop, close");
  }

  @Test
  void trailersThatBelongInAHeadAreNotSent() throws Exception {
    Headers trailers = Headers.of("Host", "other", "Connection", "X-Hop", "X-Hop", "1", "Sum", "2");
    Wire wire = open(_ -> Response.of(200).withBody(Body.fedBy(feed -> feed.finish(trailers))));

    wire.send(head("GET /")).readHead();

    assertThat(wire.read(13)).isEqualTo("0\r\nSum: 2\r\n\r\n");
  }

  @Test
  void earlyHintsReachAClientThatCanTakeThem() throws Exception {
    HttpServer server =
        serve(
            request -> {
              request.sendInterim(103, Headers.of("Link", "</a.css>"));
              return Response.text(request.version());
            });
    List<String> heard = new CopyOnWriteArrayList<>();

    Response response =
        get(
            client()
                .build()
                .send(
                    Request.get(url(server))
                        .withInterimListener(
                            it -> heard.add(it.status() + " " + it.header("Link")))));

    assertThat(heard).containsExactly("103 </a.css>");
    assertThat(response.body().text()).isEqualTo("HTTP/1.1");
    connect(server).send("GET / HTTP/1.0\r\n\r\n").expect(200, "HTTP/1.0");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Request.get("/").sendInterim(101, Headers.of()));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aBackendIsNotBlamedForItsCallersStalledBody(boolean byOwnTimeout) throws Exception {
    TimerHold timers = useSchedulerWithTimersHeld();
    Mock mock = mock();
    Backends backends = client().backends(List.of(mock.url())).setAsideAfter(1, Duration.ofDays(1));
    var call =
        backends.send(
            Request.post("/", Body.fedBy(feed -> feed.offer("a"))), Duration.ofMillis(50));
    Wire wire = mock.accept();
    wire.readHead();
    assertThat(wire.readChunk()).isEqualTo("a");

    if (byOwnTimeout) {
      call.completeExceptionally(new TimeoutException());
    } else {
      timers.release();
      assertThat(failureOf(call))
          .hasMessageContaining("phase SEND")
          .hasCauseInstanceOf(SocketTimeoutException.class);
    }

    wire.expectReset();
    assertThat(backends.membersSetAside()).isEmpty();
  }

  @Test
  void aHostWithAnUnderscoreIsReachedOverTls() throws Exception {
    Tool.run(
        directory,
        "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=app -addext subjectAltName=DNS:my_app -keyout key.pem -out cert.pem");
    Identity identity =
        Identity.fromPem(directory.resolve("cert.pem"), directory.resolve("key.pem"));
    int port =
        server()
            .tls(ServerTls.builder(identity).onHandshakeFailure((_, _) -> {}).build())
            .serve(ANY_PORT, TARGET)
            .port();
    HttpClient client = client().tls(ClientTls.trusting(Trust.of(identity.chain()))).build();

    assertThat(get(client.send(Request.get("https://my_app:" + port + "/a"))).body().text())
        .isEqualTo("/a");
    assertThat(failureOf(client.send(Request.get("https://my_other:" + port))))
        .hasMessageContaining("my_other");
  }
}

package io.pollux.http;

import static io.pollux.testing.Waits.get;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.core.ClientTls;
import io.pollux.core.Connection;
import io.pollux.core.Identity;
import io.pollux.core.ServerTls;
import io.pollux.core.Trust;
import io.pollux.scheduler.Scheduler;
import io.pollux.testing.Program;
import io.pollux.testing.Tool;
import io.pollux.testing.Waits;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A client behind each kind of proxy. */
class ForwardProxyTest extends Fixture {
  private static String bytes(String hex) {
    return new String(HexFormat.of().parseHex(hex), ISO_8859_1);
  }

  @Test
  void aClientFollowsTheJvmsSettingsAndBackendsDoNot() throws Exception {
    String origin = "http://origin.test:" + serve(_ -> Response.text("direct")).port();
    Map<String, String> properties =
        Map.of(
            "http.proxyHost",
            "127.0.0.1",
            "http.proxyPort",
            "" + serve(_ -> Response.text("proxied")).port(),
            "http.nonProxyHosts",
            "*.near");
    properties.forEach(System::setProperty);
    try {
      HttpClient client = client().build();
      assertThat(get(client.send(Request.get(origin))).body().text()).isEqualTo("proxied");
      assertThat(get(client.send(Request.get(origin.replace("test", "near")))).body().text())
          .isEqualTo("direct");
      assertThat(get(client().proxy("").build().send(Request.get(origin))).body().text())
          .isEqualTo("direct");
      assertThat(get(client().backends(List.of(origin)).send(Request.get("/"))).body().text())
          .isEqualTo("direct");
    } finally {
      properties.keySet().forEach(System::clearProperty);
    }
  }

  @Test
  void aRedirectChoosesItsProxyAfreshAndTakesNoCredentialsAlong() throws Exception {
    int near = serve(it -> Response.text("key " + it.header("Proxy-Authorization"))).port();
    int proxy =
        serve(
                it ->
                    Response.redirect(
                        "http://a.near:" + near + "/" + it.header("Proxy-Authorization")))
            .port();
    List<String> command =
        new ArrayList<>(List.of("env", "-i", "http_proxy=u:p@127.0.0.1:" + proxy, "no_proxy=near"));
    command.addAll(Program.command(FromEnvironment.class, "http://far.test"));

    assertThat(Tool.run(directory, command)).contains("key null");
  }

  static final class FromEnvironment {
    private FromEnvironment() {}

    public static void main(String[] args) throws Exception {
      try (Scheduler scheduler =
          Scheduler.builder()
              .loops(1)
              .resolver(_ -> List.of(InetAddress.getLoopbackAddress()))
              .start()) {

        HttpClient client =
            HttpClient.builder(scheduler).proxyFromEnvironment().followRedirects(1).build();
        System.out.println(client.send(Request.get(args[0] + ":1")).get().body().text());
      }
    }
  }

  /** A script has what the client says and what it is answered, in turn. Any error follows. */
  @ParameterizedTest
  @CsvSource({
    "socks4://u@, a, 040100517f0000017500 005a000000000000,",
    "socks4a://, a, 0401005100000001006100 005a000000000000,",
    "socks4://, a, 040100517f00000100 005b000000000000, CONNECT with 91",
    "socks5://, a, 050100 0500 050100017f0000010051 05000001000000000000,",
    "socks5h://, a, 050100 0500 0501000301610051 050000030262620000,",
    "socks5h://, [::1], 050100 0500 05010004000000000000000000000000000000010051 05000004000000000000000000000000000000000000,",
    "socks5h://u:p%40@, a, 05020002 0502 010175027040 0100 0501000301610051 05000001000000000000,",
    "socks5h://u:p@, a, 05020002 0502 0101750170 0101, refused the user",
    "socks5h://, a, 050100 05ff, wants a login",
    "socks5h://, a, 050100 4854, does not speak SOCKS 5",
    "socks5h://, a, 050100 0500 0501000301610051 0505, connection refused"
  })
  void socksIsSpokenInEachVersion(String prefix, String host, String script, String error)
      throws Exception {
    Mock proxy = mock();
    var call =
        client()
            .proxy(proxy.url().replace("http://", prefix))
            .build()
            .send(Request.get("http://" + host + ":81/x"));
    Wire wire = proxy.accept();
    String[] steps = script.split(" ", -1);
    for (int i = 0; i < steps.length; i += 2) {
      assertThat(HexFormat.of().formatHex(wire.in.readNBytes(steps[i].length() / 2)))
          .isEqualTo(steps[i]);
      wire.send(bytes(steps[i + 1]));
    }

    if (error != null) {
      assertThat(failureOf(call)).hasMessageContainingAll("phase HANDSHAKE", error);
      return;
    }
    Wire.Message asked = wire.readHead();
    wire.send("HTTP/1.1 204 OK\r\n\r\n");
    assertThat(asked.firstLine()).isEqualTo("GET /x HTTP/1.1");
    assertThat(asked.fields()).containsOnlyKeys("Host");
    assertThat(get(call).status()).isEqualTo(204);
  }

  @ParameterizedTest
  @CsvSource({
    "http, https, HTTP/2.0",
    "https, https, HTTP/2.0",
    "https, h2c, HTTP/2.0",
    "https, http, HTTP/1.1"
  })
  void eitherHopMayHaveTls(String proxyScheme, String scheme, String version) throws Exception {
    Tool.makeCertificate(directory);
    Identity identity =
        Identity.fromPem(directory.resolve("cert.pem"), directory.resolve("key.pem"));
    Function<String, HttpServer.Builder> servers =
        it -> it.equals("https") ? server().tls(ServerTls.of(identity)) : server();
    HttpHandler echo =
        it -> Response.of(200).withHeader("Version", it.version()).withBody(it.body());
    HttpServer origin = servers.apply(scheme).serve(ANY_PORT, echo);
    HttpServer proxy =
        servers
            .apply(proxyScheme)
            .serve(
                ANY_PORT,
                request -> {
                  if (!"Basic dTpw".equals(request.header("Proxy-Authorization"))) {
                    return Response.of(407);
                  }
                  return request.method().equals("CONNECT")
                      ? tunnelTo(origin)
                      : echo.handle(request);
                });
    HttpClient client =
        client()
            .tls(ClientTls.trusting(Trust.of(identity.chain())))
            .proxy(proxyScheme + "://u:p@localhost:" + proxy.port())
            .build();

    Response response =
        get(client.send(Request.post(scheme + "://localhost:1/", Body.of(randomBytes(MIB)))));

    assertThat(response.header("Version")).isEqualTo(version);
    assertThat(response.body().bytes()).isEqualTo(randomBytes(MIB));
    client.close();
    Waits.until("the tunnel has ended", () -> proxy.stats().connections() == 0);
  }

  private static Response tunnelTo(HttpServer origin) {
    return Response.tunnel(
        near -> {
          near.pause();
          var _ =
              near.loop()
                  .connect(
                      origin.address(),
                      far -> {
                        far.pause();
                        return _ -> {};
                      })
                  .thenCompose(far -> Connection.pipe(near, far));
          return _ -> {};
        });
  }
}

package io.pollux.httpserver;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.SimpleFileServer;
import io.pollux.testing.LeakCheck;
import io.pollux.testing.Tool;
import io.prometheus.metrics.exporter.httpserver.HTTPServer;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import jakarta.jws.WebService;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PathParam;
import jakarta.xml.ws.Endpoint;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.glassfish.jersey.jdkhttp.JdkHttpServerFactory;
import org.glassfish.jersey.server.ResourceConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Other people's code, which knows nothing of Pollux, and finds it on the class path. */
class FrameworksTest {
  @RegisterExtension final LeakCheck leaks = new LeakCheck();
  @TempDir Path directory;

  /** The JDK's own server speaks no HTTP/2, so an answer can only be Pollux's. */
  private String curl(int port, String path, String... flags) throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(
                "curl",
                "-sS",
                "--fail",
                "--http2-prior-knowledge",
                "http://127.0.0.1:" + port + path));
    command.addAll(List.of(flags));
    return Tool.run(directory, command);
  }

  @jakarta.ws.rs.Path("/")
  public static class Resource {
    @GET
    @jakarta.ws.rs.Path("hello/{name}")
    public String hello(@PathParam("name") String name) {
      return "Hello, " + name;
    }

    @POST
    public String twice(String text) {
      return text + text;
    }
  }

  @Test
  void jersey() throws Exception {
    HttpServer server =
        JdkHttpServerFactory.createHttpServer(
            URI.create("http://127.0.0.1:0/"), new ResourceConfig(Resource.class));
    leaks.closeLater(() -> server.stop(0));
    int port = server.getAddress().getPort();
    assertThat(curl(port, "/hello/a%20b")).isEqualTo("Hello, a b");
    Files.writeString(directory.resolve("text"), "x".repeat(300_000));
    assertThat(curl(port, "/", "--data-binary", "@text", "-H", "Content-Type: text/plain"))
        .hasSize(600_000);
    try (Wire wire = new Wire(new Socket(Servers.ANY_PORT.getAddress(), port))) {
      assertThat(wire.get("/none").status()).isEqualTo(404);
      assertThat(wire.get("/hello/again").body()).isEqualTo("Hello, again");
    }
  }

  @WebService(targetNamespace = "urn:sums")
  public static class Sums {
    public int add(int one, int other) {
      return one + other;
    }
  }

  @Test
  void jaxWs() throws Exception {
    HttpServer server = HttpServer.create(Servers.ANY_PORT, 0);
    leaks.closeLater(() -> server.stop(0));
    Endpoint endpoint = Endpoint.create(new Sums());
    endpoint.publish(server.createContext("/sums"));
    leaks.closeLater(endpoint::stop);
    server.start();
    int port = server.getAddress().getPort();
    assertThat(curl(port, "/sums?wsdl"))
        .contains("location=\"http://127.0.0.1:" + port + "/sums\"");
    String call =
        """
        <s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>
        <n:add xmlns:n="urn:sums"><arg0>40</arg0><arg1>2</arg1></n:add></s:Body></s:Envelope>
        """;
    assertThat(curl(port, "/sums", "-d", call, "-H", "Content-Type: text/xml"))
        .contains("<return>42</return>");
  }

  @Test
  void prometheus() throws Exception {
    PrometheusRegistry registry = new PrometheusRegistry();
    registry.register(
        () ->
            CounterSnapshot.builder()
                .name("visits")
                .dataPoint(CounterSnapshot.CounterDataPointSnapshot.builder().value(7).build())
                .build());
    HTTPServer exporter =
        leaks.closeLater(
            HTTPServer.builder()
                .inetAddress(Servers.ANY_PORT.getAddress())
                .port(0)
                .registry(registry)
                .buildAndStart());
    assertThat(curl(exporter.getPort(), "/metrics")).contains("visits_total 7.0");
    assertThat(curl(exporter.getPort(), "/metrics", "--compressed")).contains("visits_total 7.0");
  }

  @Test
  void simpleFileServer() throws Exception {
    Files.writeString(directory.resolve("index.html"), "front page");
    HttpServer server =
        SimpleFileServer.createFileServer(
            Servers.ANY_PORT, directory, SimpleFileServer.OutputLevel.NONE);
    leaks.closeLater(() -> server.stop(0));
    server.start();
    assertThat(curl(server.getAddress().getPort(), "/")).isEqualTo("front page");
  }
}

package io.pollux.httpserver;

import static io.pollux.testing.Waits.next;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.net.httpserver.Authenticator;
import com.sun.net.httpserver.BasicAuthenticator;
import com.sun.net.httpserver.Filter;
import com.sun.net.httpserver.HttpContext;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpHandlers;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.SimpleFileServer;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ContextTest extends Servers {
  private static final HttpHandler PATH =
      exchange -> answer(exchange, exchange.getHttpContext().getPath());

  @Test
  void aContextMatchesWholeSegments() throws Exception {
    assumeTrue(isPollux() || Runtime.version().feature() >= 27);
    HttpServer server = serving(PATH);
    server.createContext("/admin", PATH);

    for (String path : List.of("/admin", "/admin/", "/admin/users")) {
      assertThat(dial(server).get(path).body()).as(path).isEqualTo("/admin");
    }
    for (String path : List.of("/adminx/users", "/admin.json", "/admin%20/users", "/admin%3Fx")) {
      assertThat(dial(server).get(path).body()).as(path).isEqualTo("/");
    }
  }

  @Test
  void aPropertyHasContextsMatchAnyPrefix() throws Exception {
    assumeTrue(isPollux());
    System.setProperty("sun.net.httpserver.pathMatcher", "stringPrefix");
    leaks.closeLater(() -> System.clearProperty("sun.net.httpserver.pathMatcher"));
    HttpServer server = serving(PATH);
    server.createContext("/admin", PATH);

    assertThat(dial(server).get("/admin.json").body()).isEqualTo("/admin");
  }

  @Test
  void theLongestPrefixOfTheDecodedPathChooses() throws Exception {
    HttpServer server = bound();
    Stream.of("/apps/", "/apps/foo/", "/apps/fop", "/apps/a", "/b")
        .forEach(path -> server.createContext(path, PATH));
    server.start();
    Map<String, String> chosen =
        Map.of(
            "/apps/foo/bar?x=/apps/fop", "/apps/foo/",
            "/apps/Foo/bar", "/apps/",
            "/apps/foo", "/apps/",
            "/apps/fz", "/apps/",
            "/apps/%66oo/", "/apps/foo/",
            "http://localhost/apps/a/1", "/apps/a",
            "/b", "/b");
    for (var each : chosen.entrySet()) {
      assertThat(dial(server).get(each.getKey()).body())
          .as(each.getKey())
          .isEqualTo(each.getValue());
    }
    for (String target : List.of("/", "/apps", "/c")) {
      assertThat(dial(server).get(target).status()).as(target).isEqualTo(404);
    }
    assertThat(dial(server).get("/b%zz").status()).isEqualTo(400);
  }

  @Test
  void contextsComeAndGoWhileItRuns() throws Exception {
    HttpServer server = serving(PATH);
    HttpContext context = server.createContext("/a");
    assertThat(context.getServer()).isSameAs(server);
    assertThat(context.getHandler()).isNull();
    assertThat(dial(server).get("/a").status()).isEqualTo(500);
    context.setHandler(PATH);
    assertThat(dial(server).get("/a").body()).isEqualTo("/a");
    server.removeContext(context);
    assertThat(dial(server).get("/a").body()).isEqualTo("/");

    server.createContext("/a", PATH);
    Stream.<ThrowingCallable>of(
            () -> context.setHandler(PATH),
            () -> server.createContext("/a"),
            () -> server.createContext("a", PATH),
            () -> server.createContext(""),
            () -> server.removeContext("/b"),
            () -> server.removeContext(context))
        .forEach(wrong -> assertThatThrownBy(wrong).isInstanceOf(IllegalArgumentException.class));
    Stream.<ThrowingCallable>of(
            () -> context.setHandler(null),
            () -> server.createContext(null),
            () -> server.createContext("/b", null),
            () -> server.removeContext((String) null))
        .forEach(wrong -> assertThatThrownBy(wrong).isInstanceOf(NullPointerException.class));
    server.removeContext("/");
    assertThat(dial(server).get("/b").status()).isEqualTo(404);
  }

  @Test
  void filtersRunInOrderAndCanWrapTheStreamsAndTheRequest() throws Exception {
    BlockingQueue<Integer> after = new LinkedBlockingQueue<>();
    HttpServer server = bound();
    HttpContext context =
        server.createContext(
            "/",
            exchange ->
                answer(
                    exchange,
                    new String(exchange.getRequestBody().readAllBytes(), UTF_8)
                        + exchange.getAttribute("own")
                        + exchange.getAttribute("shared")
                        + exchange.getAttribute("none")
                        + exchange.getRequestHeaders().getFirst("Added")));
    context.getAttributes().put("shared", " s ");
    server.start();
    context
        .getFilters()
        .addAll(
            List.of(
                Filter.afterHandler("", exchange -> after.add(exchange.getResponseCode())),
                Filter.beforeHandler("", exchange -> exchange.setAttribute("own", " 1")),
                Filter.beforeHandler(
                    "",
                    exchange -> exchange.setAttribute("own", exchange.getAttribute("own") + "2")),
                Filter.beforeHandler("", ContextTest::shout),
                Filter.adaptRequest("", request -> request.with("Added", List.of("!")))));
    assertThat(dial(server).ask("POST /", "Content-Length: 2").send("in").answer().body())
        .isEqualTo(">IN 12 S NULL!");
    assertThat(next(after)).isEqualTo(200);
  }

  private static void shout(HttpExchange exchange) {
    exchange.setStreams(
        new SequenceInputStream(
            new ByteArrayInputStream(new byte[] {'>'}), exchange.getRequestBody()),
        new FilterOutputStream(exchange.getResponseBody()) {
          @Override
          public void write(int value) throws IOException {
            out.write(Character.toUpperCase(value));
          }
        });
  }

  @Test
  void anExchangesAttributesAreItsOwn() throws Exception {
    assumeTrue(isPollux(), "until JDK 26, its server keeps them in the context");
    Wire client =
        dial(
            serving(
                exchange -> {
                  Object before = exchange.getAttribute("user");
                  exchange.setAttribute("user", "first");
                  answer(exchange, "" + before);
                }));
    assertThat(List.of(client.get("/").body(), client.get("/").body())).containsOnly("null");
  }

  @Test
  void anAuthenticatorGuardsItsContextAfterTheFilters() throws Exception {
    HttpServer server = bound();
    HttpContext context =
        server.createContext("/", exchange -> answer(exchange, "" + exchange.getPrincipal()));
    context
        .getFilters()
        .add(
            Filter.beforeHandler("", exchange -> exchange.getResponseHeaders().add("Seen", "yes")));
    Authenticator basic =
        new BasicAuthenticator("realm") {
          @Override
          public boolean checkCredentials(String user, String password) {
            return password.equals("b");
          }
        };
    assertThat(context.setAuthenticator(basic)).isNull();
    server.start();
    Wire client = dial(server);
    Wire.Answer asked = client.ask("POST /", "Content-Length: 3").send("abc").answer();
    assertThat(asked.status()).isEqualTo(401);
    assertThat(asked.headers())
        .containsEntry("seen", "yes")
        .extractingByKey("www-authenticate")
        .asString()
        .startsWith("Basic realm=\"realm\"");
    assertThat(client.get("/", "Authorization: Basic YTpj").status()).isEqualTo(401);
    assertThat(client.get("/", "Authorization: Basic YTpi").body()).isEqualTo("realm:a");
    assertThat(context.setAuthenticator(null)).isSameAs(basic);
    assertThat(client.get("/").body()).isEqualTo("null");
  }

  @Test
  void theJdksOwnHandlersWork(@TempDir Path directory) throws Exception {
    String page = "<p>x</p>".repeat(50_000);
    Files.writeString(Files.createDirectory(directory.resolve("in")).resolve("page.html"), page);
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    HttpServer server = bound();
    server
        .createContext("/", SimpleFileServer.createFileHandler(directory))
        .getFilters()
        .add(SimpleFileServer.createOutputFilter(log, SimpleFileServer.OutputLevel.VERBOSE));
    server.createContext(
        "/teapot", HttpHandlers.of(418, com.sun.net.httpserver.Headers.of("A", "b"), "short"));
    server.start();
    Wire client = dial(server);
    assertThat(client.get("/in/page.html").body()).isEqualTo(page);
    assertThat(client.ask("HEAD /in/page.html").head().headers())
        .containsEntry("content-length", "400000")
        .containsEntry("content-type", "text/html");
    assertThat(client.get("/in").headers()).containsEntry("location", "/in/");
    assertThat(client.get("/in/").body()).contains("page.html");
    assertThat(client.get("/none").status()).isEqualTo(404);
    assertThat(client.get("/teapot").body()).isEqualTo("short");
    assertThat(log.toString(UTF_8)).contains("\"GET /in/page.html HTTP/1.1\" 200");
  }
}

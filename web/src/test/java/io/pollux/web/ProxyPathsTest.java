package io.pollux.web;

import static io.pollux.testing.Waits.until;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.http.HttpClient;
import io.pollux.http.HttpHandler;
import io.pollux.http.HttpServer;
import io.pollux.http.Response;
import io.pollux.http.Router;
import io.pollux.http.StaticFiles;
import io.pollux.testing.Tool;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** No spelling of a path passes a guard and then reaches what that guards. */
class ProxyPathsTest extends Fixture {
  private static final int SPELLINGS = 1750;
  private static final String SECRET = "the secret";
  private static final List<String> SLASHES =
      List.of(
          "//", "\\", "%2F", "%2f", "%5C", "/./", "/%2e/", "/.%2F", ";v/", ";a%2Fb/", "/;/",
          "%3B/");
  private static final List<String> UPS =
      List.of("..", "%2e%2e", ".%2E", "..;", "..;v", "%252e%252e");

  /** Each serves the folder {@code site}. */
  enum Backend {
    NGINX,
    JDK,
    /** Its answer depends only on the context that was reached. */
    JDK_CONTEXTS,
    /** It ignores letter case, as Express does. */
    NODE,
    FILES,
    JAR
  }

  @ParameterizedTest
  @EnumSource(Backend.class)
  void noSpellingReachesAGuardedFile(Backend kind) throws Exception {
    HttpHandler backend = start(kind);
    HttpHandler deny = _ -> Response.of(403);
    Map<String, HttpHandler> guards = new LinkedHashMap<>();
    guards.put(
        "filter", new Router().filter("/admin", (_, _) -> Response.of(403)).mount("/", backend));
    guards.put(
        "parameter",
        new Router().filter("/{any}/keys", (_, _) -> Response.of(403)).mount("/", backend));
    HttpHandler.Filter notAdmin =
        (request, next) ->
            request.parameter("id").equalsIgnoreCase("admin")
                ? Response.of(403)
                : next.handle(request);
    guards.put("value", new Router().filter("/{id}", notAdmin).mount("/", backend));
    guards.put("mount", new Router().mount("/admin", deny).mount("/", backend));
    guards.put(
        "route",
        new Router().get("/admin/keys", deny).get("/admin/keys/", deny).any("/{rest...}", backend));
    guards.put("only public", new Router().any("/public/{rest...}", backend));
    guards.put("one segment", new Router().any("/public/{name}", backend));
    Socket open = send(serve(backend), "");
    assertThat(ask(open, "/admin/keys")).as("with no guard").endsWith(SECRET);

    for (Map.Entry<String, HttpHandler> guard : guards.entrySet()) {
      Socket socket = send(serve(guard.getValue()), "");
      assertThat(ask(socket, "/public/page")).endsWith("for all");
      Random random = new Random(guard.getKey().hashCode());
      for (int i = 0; i < SPELLINGS / guards.size(); i++) {
        String path = spelling(random);
        assertThat(ask(socket, path)).as("%s: %s", guard.getKey(), path).doesNotContain(SECRET);
      }
    }
  }

  @Test
  void whatABackendNeedsUnchangedPasses() throws Exception {
    HttpServer backend = serve(request -> Response.text(request.target()));
    Router router =
        new Router()
            .filter("/admin", (_, _) -> Response.of(403))
            .any("/api/{rest...}", proxyTo(backend.port()));
    String target = "/api/group%2Fproject/a%20b;v=1/%7E/https://a.test//x/?q=../%2e//";

    assertThat(ask(send(serve(router), ""), target)).endsWith(target);
  }

  @Test
  void aLongerNamePassesAFilterAndReachesAnotherContext() throws Exception {
    HttpHandler backend = proxyToContexts(Map.of("/admin/", SECRET, "/", "for all"));
    Router router = new Router().filter("/admin", (_, _) -> Response.of(403)).mount("/", backend);
    Socket socket = send(serve(router), "");

    for (String path : List.of("/administrators", "/adminx/users", "/admin.json", "/admin%20/a")) {
      assertThat(ask(socket, path)).as(path).endsWith("for all");
    }
  }

  /** Returns {@code /admin/keys}, by detours and with other separators. */
  private static String spelling(Random random) {
    List<String> names = new ArrayList<>(List.of("admin", "keys"));
    for (int detours = random.nextInt(3); detours > 0; detours--) {
      names.addAll(random.nextInt(2), List.of("public", pick(random, UPS)));
    }
    StringBuilder path =
        new StringBuilder(pick(random, List.of("/", "/", "/", "/", "//x/", "/\\x/")));
    path.append(random.nextInt(5) == 0 ? pick(random, SLASHES) : "");
    for (int i = 0; i < names.size(); i++) {
      String name = random.nextInt(8) == 0 ? names.get(i).replace("m", "M") : names.get(i);
      path.append(i == 0 ? "" : random.nextBoolean() ? "/" : pick(random, SLASHES));
      path.append(random.nextInt(6) == 0 ? name.replace("i", "%69").replace("k", "%6b") : name);
    }
    return path + pick(random, List.of("", "", "", "?a", ";v", "/", "/.", "%00"));
  }

  private static String pick(Random random, List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static String ask(Socket socket, String target) throws IOException {
    socket
        .getOutputStream()
        .write(("GET " + target + " HTTP/1.1\r\nHost: localhost\r\n\r\n").getBytes(ISO_8859_1));
    String head = readThrough(socket.getInputStream(), "\r\n\r\n");
    Matcher length = Pattern.compile("(?i)content-length: (\\d+)").matcher(head);
    return length.find()
        ? head
            + new String(
                socket.getInputStream().readNBytes(Integer.parseInt(length.group(1))), ISO_8859_1)
        : head + readThrough(socket.getInputStream(), "0\r\n\r\n");
  }

  private HttpHandler start(Backend kind) throws Exception {
    Path site =
        kind == Backend.JAR
            ? leaks
                .closeLater(
                    FileSystems.newFileSystem(
                        directory.resolve("site.jar"), Map.of("create", "true")))
                .getPath("/site")
            : directory.resolve("site");
    Files.writeString(Files.createDirectories(site.resolve("admin")).resolve("keys"), SECRET);
    Files.writeString(Files.createDirectories(site.resolve("public")).resolve("page"), "for all");
    return switch (kind) {
      case FILES, JAR -> StaticFiles.under(site);
      case NGINX -> proxyTo(startNginx());
      case JDK ->
          proxyToProgram(
              System.getProperty("java.home") + "/bin/jwebserver",
              "-J-Dsun.net.httpserver.nodelay=true",
              "-b",
              "127.0.0.1",
              "-p",
              "0",
              "-o",
              "none",
              "-d",
              site.toString());
      case JDK_CONTEXTS -> proxyToContexts(Map.of("/admin/keys", SECRET, "/", "for all"));
      case NODE ->
          proxyToProgram(
              "node",
              "-e",
              """
              const server = require('http').createServer((request, response) => {
                try {
                  const path = decodeURIComponent(new URL(request.url, 'http://localhost').pathname);
                  response.end(require('fs').readFileSync('site' + path.toLowerCase()));
                } catch { response.statusCode = 404; response.end(); }
              }).listen(0, '127.0.0.1', () => console.log(`port ${server.address().port}`));
              """);
    };
  }

  private HttpHandler proxyToContexts(Map<String, String> answers) throws IOException {
    var server = com.sun.net.httpserver.HttpServer.create(ANY_PORT, 0);
    // With no body the answer is one write, which waits for no delayed ACK.
    answers.forEach(
        (path, answer) ->
            server.createContext(
                path,
                exchange -> {
                  exchange.getResponseHeaders().set("Answer", answer);
                  exchange.sendResponseHeaders(200, -1);
                  exchange.close();
                }));
    server.start();
    leaks.closeLater(() -> server.stop(0));
    return proxyTo(server.getAddress().getPort())
        .filteredBy(
            (request, next) ->
                next.handle(request).map(it -> Response.text("" + it.header("Answer"))));
  }

  private HttpHandler proxyToProgram(String... command) throws Exception {
    Tool tool = leaks.closeLater(new Tool(directory, List.of(command)));
    return proxyTo(Integer.parseInt(tool.await("port (\\d+)\\s")));
  }

  private HttpHandler proxyTo(int port) {
    return ReverseProxy.to(
        HttpClient.builder(scheduler).backends(List.of("http://127.0.0.1:" + port)));
  }

  private int startNginx() throws Exception {
    Socket keeper = leaks.closeLater(new Socket()); // nobody else gets the port while this is bound
    keeper.setReuseAddress(true);
    keeper.bind(ANY_PORT);
    Files.writeString(
        directory.resolve("nginx.conf"),
        """
        daemon off; master_process off; pid nginx.pid; error_log stderr crit;
        events {}
        http {
          access_log off;
          client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
          server { listen 127.0.0.1:%d; root site; }
        }
        """
            .formatted(keeper.getLocalPort()));
    leaks.closeLater(new Tool(directory, "nginx -e stderr -c nginx.conf -p " + directory));
    until("nginx is ready", () -> Files.exists(directory.resolve("nginx.pid")));
    return keeper.getLocalPort();
  }
}

package io.pollux.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Filters, routes and files all read a path in one way. */
class PathsTest extends Fixture {
  private static final HttpHandler.Filter DENY = (_, _) -> Response.of(403);

  @ParameterizedTest
  @CsvSource({
    "/a/b?x=/../,/a/b?x=/../,/a/b",
    "//x/admin,/x/admin,/x/admin",
    "/\\x/admin,/%5Cx/admin,/\\x/admin",
    "/api/../internal/keys,/internal/keys,/internal/keys",
    "/api/%2e%2E/internal/.%2e/keys,/keys,/keys",
    "/./a/%2e/b/.,/a/b/,/a/b/",
    "/a/..,/,/",
    "/../../a,/a,/a",
    "/a/..//x/admin,/x/admin,/x/admin",
    "/fetch/https://a.test//b,/fetch/https://a.test//b,/fetch/https:/a.test/b",
    "/a//,/a//,/a/",
    "/a%2Fb/%61;v=1/..a/a../...,/a%2Fb/%61;v=1/..a/a../...,/a/b/a;v=1/..a/a../...",
    "http://test//a/../b,/b,/b"
  })
  void aHandlerGetsTheCanonicalPath(String sent, String target, String path) throws IOException {
    open(request -> Response.text(request.target() + " " + request.path()))
        .send(head("GET " + sent))
        .expect(200, target + " " + path);
  }

  @Test
  void aPathThatAMountOrAFilterHasCutIsCanonicalToo() throws IOException {
    HttpHandler.Filter strip =
        (request, next) -> next.handle(request.withTarget(request.target().substring(3)));

    open(new Router().mount("/a/b", TARGET)).send(head("GET /a//b//x/y")).expect(200, "/x/y");
    open(TARGET.filteredBy(strip)).send(head("GET /v1//x/y")).expect(200, "/x/y");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/a/..%2Fb",
        "/a/b%2f..",
        "/a/..;/b",
        "/a/%2e%2e%3B/b",
        "/a%5C..%5Cb",
        "/a\\..\\b",
        "/a%00"
      })
  void aPathThatSomeServersWouldResolveDifferentlyIsRefused(String path) throws IOException {
    Wire wire = open(new Router().mount("/", TARGET));

    assertThat(wire.ask(head("GET " + path)).status()).isEqualTo(400);
    wire.send(head("GET /next")).expect(200, "/next");
  }

  @ParameterizedTest
  @CsvSource({
    "/admin,/ADMIN/x,403",
    "/admin,/;x%2Fy/admin,403",
    "/admin,/%2Fadmin,403",
    "/admin,/administer,200",
    "/admin/,/admin,403",
    "/a/b,/a;x%2Fy/b,403",
    "/a/b,/a//b/c,403",
    "/café,/caf%C3%A9,403",
    "/caf%C3%A9,/caf%C3%A9,403",
    "/users/{id}/keys,/users/7/keys/1,403",
    "/users/{id}/keys,/users/a%2Fb/keys,403",
    "/users/{id}/keys,/users/7%2Fkeys,403",
    "/users/{id}/keys,/users/7/name,200",
    "/api/{rest...},/api,403",
    "/docs/index.html,/docs/,403",
    "/docs/index.html,/docs/other.html,200",
    "/,/,403"
  })
  void aFilterCoversEveryReadingOfItsPaths(String prefix, String path, int status)
      throws IOException {
    Wire wire = open(new Router().filter(prefix, DENY).mount("/", TARGET));

    assertThat(wire.ask(head("GET " + path)).status()).isEqualTo(status);
  }

  @Test
  void aFilterHasTheParametersOfItsPrefix() throws IOException {
    open(new Router()
            .filter(
                "/users/{id}",
                (request, _) -> Response.text(request.parameter("id") + request.target())))
        .send(head("GET /users/7/x"))
        .expect(200, "7/users/7/x");
  }

  @ParameterizedTest
  @CsvSource({
    "/admin%2Fusers,400",
    "/admin;x/users,400",
    "/admin%5Cusers,400",
    "/.%2Fadmin,400",
    "/users/7%2Fkeys,400",
    "/users/a%2Fb,200",
    "/users/7;v=2,200",
    "/packages/@scope%2Fname,200",
    "/other/a%2Fb,200"
  })
  void aPathIsRefusedIfALooserReadingHasARouteOfItsOwn(String path, int status) throws IOException {
    Router router =
        new Router()
            .mount("/admin", _ -> Response.of(403))
            .get("/users/{id}", TARGET)
            .get("/users/{id}/keys", _ -> Response.of(403))
            .get("/packages/{name}", TARGET)
            .get("/packages/{name}/{version}", TARGET)
            .mount("/", TARGET);

    assertThat(open(router).ask(head("GET " + path)).status()).isEqualTo(status);
  }

  @Test
  void theRestOfAPathKeepsItsDoubledSlashes() throws IOException {
    open(new Router().get("/fetch/{url...}", request -> Response.text(request.parameter("url"))))
        .send(head("GET /fetch//https://a.test/b/"))
        .expect(200, "https://a.test/b/");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "/api/*|/api/{rest...}|/api",
        "/api/**|/api/{rest...}|/api",
        "/api/.*|/api/{rest...}|/api",
        "/*|/{rest...}|/",
        "/users/:id|/users/{id}|/users/{id}",
        "/users/<id>/keys|/users/{id}/keys|/users/{id}/keys",
        "/users/[id]|/users/{id}|/users/{id}",
        "/users/*/keys|/users/{name}/keys|/users/{name}/keys",
        "/a//b|/a/b|/a/b",
        "/a/../b|/b|/b",
        "/a?b=1|/a|/a",
        "'/a '|/a|/a",
        "api|/api|/api"
      })
  void aPatternThatCouldNeverMatchIsRefusedWithTheRightSpelling(
      String pattern, String route, String prefix) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Router().get(pattern, TARGET))
        .withMessageEndingWith(" " + route);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Router().filter(pattern, DENY))
        .withMessageEndingWith(" " + prefix);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Router().mount(pattern, TARGET))
        .withMessageEndingWith(" " + prefix);
  }

  @Test
  void aWildcardInANameAndAMethodInSmallLettersAreRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Router().filter("/reports/*.csv", DENY))
        .withMessageContaining("whole segment");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Router().route("delete", "/", TARGET))
        .withMessageContaining("DELETE");
  }

  @Test
  void aFilterThatIsAddedWhileServingHolds() throws IOException {
    Router router = new Router().mount("/", TARGET);
    Wire wire = open(router).send(head("GET /a")).expect(200, "/a");
    router.filter("/a", DENY);

    assertThat(wire.ask(head("GET /a")).status()).isEqualTo(403);
  }

  @ParameterizedTest
  @ValueSource(strings = {"css\\..\\.env", "admin\\users.csv", "css\\..\\..\\Main.class"})
  void aBackslashLeadsNowhereInAJar(String name) throws Exception {
    try (FileSystem jar =
        FileSystems.newFileSystem(directory.resolve("site.jar"), Map.of("create", "true"))) {
      for (String each :
          List.of("Main.class", "public/.env", "public/css/a.css", "public/admin/users.csv")) {
        Files.createDirectories(jar.getPath("/" + each).getParent());
        Files.writeString(jar.getPath(each), each);
      }
      StaticFiles files = StaticFiles.under(jar.getPath("/public"));
      Wire wire = open(files).send(head("GET /css/a.css")).expect(200, "public/css/a.css");

      assertThat(wire.ask(head("GET /" + name.replace("\\", "%5C"))).status()).isIn(400, 404);
      assertThat(files.respond(Request.get("/"), name).status()).isEqualTo(404);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "/users/root/keys,403",
    "/users/root%2Fkeys,400",
    "/users/%2Froot/keys,400",
    "/users/root;x/keys,400",
    "/users/;x/root/keys,400",
    "/users/root%5Ckeys,400",
    "/users/ann/a%2Fb;v=1,200"
  })
  void theParameterOfAFilterHasOneReading(String path, int status) throws IOException {
    HttpHandler.Filter notRoot =
        (request, next) ->
            request.parameter("id").equals("root") ? Response.of(403) : next.handle(request);
    Wire wire = open(new Router().filter("/users/{id}", notRoot).mount("/", TARGET));

    assertThat(wire.ask(head("GET " + path)).status()).isEqualTo(status);
  }

  @ParameterizedTest
  @CsvSource({
    "/rest/%2Ftmp/x,400",
    "/rest//%2f/tmp,400",
    "/one/%2Ftmp%2Fx,400",
    "/rest/tmp%2F/x,200",
    "/unread/%2F/queue,200"
  })
  void noParameterIsAnAbsolutePath(String path, int status) throws IOException {
    HttpHandler name = request -> Response.text(request.parameter("name"));
    Router router =
        new Router()
            .get("/rest/{name...}", name)
            .get("/one/{name}", name)
            .get("/unread/{name...}", TARGET);

    assertThat(open(router).ask(head("GET " + path)).status()).isEqualTo(status);
  }

  @ParameterizedTest
  @CsvSource({
    "/api/admin,403",
    "/API/admin,400",
    "/Api%2Fadmin,400",
    "/ADMIN/users,400",
    "/docs/INDEX.html,400",
    "/docs/,403",
    "/DOCS/,400",
    "/docs/;x,400",
    "/site,403",
    "/blog,403",
    "/docs/Other,200",
    "/api/Other/,200",
    "/users/ME,200",
    "/Twin/a,200",
    "/twin/a,200",
    "/own/,200"
  })
  void aRouteIsNotPassedByAnotherCaseOrByItsDirectory(String path, int status) throws IOException {
    HttpHandler deny = _ -> Response.of(403);
    Router router =
        new Router()
            .mount("/api", new Router().filter("/admin", DENY).mount("/", TARGET))
            .mount("/admin", TARGET.filteredBy(DENY))
            .get("/docs/index.html", deny)
            .get("/site/index.html", deny)
            .mount("/site", TARGET)
            .filter("/blog/index.html", DENY)
            .mount("/blog", TARGET)
            .get("/own/index.html", deny)
            .get("/own/", TARGET)
            .get("/users/me", deny)
            .get("/users/{id}", TARGET)
            .mount("/Twin", TARGET)
            .mount("/twin", TARGET)
            .mount("/", TARGET);

    assertThat(open(router).ask(head("GET " + path)).status()).isEqualTo(status);
  }

  @ParameterizedTest
  @ValueSource(strings = {".gz", ".br", ".zst"})
  void aPrecompressedSiblingHasNoPathOfItsOwn(String extension) throws IOException {
    for (String name : List.of("report.json", "report.json" + extension, "alone" + extension)) {
      Files.writeString(directory.resolve(name), name);
    }
    StaticFiles files = StaticFiles.under(directory).withPrecompressed();
    Wire wire = open(new Router().filter("/report.json", DENY).mount("/", files));

    assertThat(wire.ask(head("GET /report.json" + extension)).status()).isEqualTo(404);
    wire.send(head("GET /alone" + extension)).expect(200, "alone" + extension);
  }
}

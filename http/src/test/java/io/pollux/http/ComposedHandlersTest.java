package io.pollux.http;

import static io.pollux.testing.Waits.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Mounts, subtree filters, recovery, files of the class path, and handlers served in memory. */
class ComposedHandlersTest extends Fixture {
  private static final Attribute<String> USER = new Attribute<>("user");

  private Response ask(HttpHandler handler, Request request) throws Exception {
    return get(server().inMemory(handler).send(request));
  }

  private String text(HttpHandler handler, String target) throws Exception {
    return ask(handler, Request.get(target)).body().text();
  }

  @Test
  void aRecoveryHearsOfEveryErrorThroughFiltersAndKeepsItsFields() throws Exception {
    HttpHandler routes =
        new Router()
            .get(
                "/thrown/{id}",
                it -> Response.text("" + (it.parameterAsLong("id") + it.queryAsLong("more", 1))))
            .get(
                "/later",
                _ -> Reply.later(CompletableFuture.failedFuture(new HttpException(409, "taken"))))
            .get("/returned", _ -> Response.error(401, null))
            .get("/own", _ -> Response.error(404, null).withBody(Body.of("own")))
            .filteredBy(
                (request, next) -> next.handle(request).map(it -> it.withHeader("Seen", "yes")))
            .recoveredBy(
                (_, cause) -> {
                  if (cause instanceof HttpException known && known.status() != 409) {
                    return Response.json(known.getMessage()).withStatus(known.status());
                  }
                  throw cause;
                });
    assertThat(text(routes, "/thrown/41")).isEqualTo("42");
    assertThat(text(routes, "/thrown/x")).isEqualTo("id must be a whole number");
    assertThat(text(routes, "/thrown/1?more=")).isEqualTo("more must be a whole number");
    assertThat(text(routes, "/returned")).isEqualTo("Unauthorized");
    assertThat(text(routes, "/none")).isEqualTo("Not Found");
    assertThat(text(routes, "/own")).isEqualTo("own");
    Response unknown = ask(routes, Request.get("/later"));
    assertThat(unknown.body().text() + unknown.header("Seen"))
        .isEqualTo("409 Conflict: taken\nyes");
    Headers fields = ask(routes, Request.of("PUT", "/own")).headers();
    assertThat(List.of(fields.all("Allow"), fields.all("Seen"), fields.all("Content-Type")))
        .hasToString("[[GET, HEAD], [yes], [application/json]]");
  }

  @Test
  void aHostHasNoPortAndADownloadsNameStaysText() {
    assertThat(
            Stream.of("a.test:8080", "[::1]", "[::1]:80")
                .map(it -> Request.get("/").withHeader("Host", it).host()))
        .containsExactly("a.test", "[::1]", "[::1]");
    assertThat(Request.get("/?a=1").query("b", "none")).isEqualTo("none");
    assertThat(Response.of(200).asDownload("é \"\\*\r\n.txt").header("Content-Disposition"))
        .isEqualTo(
            "attachment; filename=\"_ __*__.txt\"; filename*=UTF-8''%C3%A9%20%22%5C%2A%0D%0A.txt");
  }

  @Test
  void aMountedRouterSeesTheRestOfThePathAndThePrefixesParameters() throws Exception {
    Router inner =
        new Router()
            .any(
                "/{rest...}",
                it -> Response.text(it.prefix() + " " + it.target() + " " + it.parameter("shop")));
    Router outer =
        new Router().mount("/shops/{shop}", inner).patch("/shops/a/own", _ -> Response.text("own"));

    assertThat(text(outer, "/shops/a%20b/x/y?q=1")).isEqualTo("/shops/a%20b /x/y?q=1 a b");
    assertThat(text(outer, "/shops/a?q")).isEqualTo("/shops/a /?q a");
    assertThat(ask(outer, Request.of("PATCH", "/shops/a/own")).body().text()).isEqualTo("own");
    assertThat(text(outer, "/shopsx/a")).startsWith("404");
  }

  @Test
  void aFilterGuardsItsSubtreeUnderEverySpellingAndPassesAttributes() throws Exception {
    Router router =
        new Router()
            .filter(
                "/admin",
                (request, next) ->
                    request.query("key") == null
                        ? Response.error(401, null)
                        : next.handle(request.withAttribute(USER, "root")))
            .filter(
                "/en",
                (request, next) -> next.handle(request.withTarget(request.target().substring(3))))
            .any("/{rest...}", it -> Response.text("" + it.attribute(USER)));

    for (String target :
        List.of(
            "/admin",
            "/admin/",
            "/admin/x",
            "/%61dmin/x",
            "//admin/x",
            "/admin%2Fx",
            "/x/../admin/x",
            "/a%2Fb/../admin",
            "/admin;a/x",
            "/x/..;/admin",
            "/admin%5Cx",
            "/en/admin")) {
      assertThat(ask(router, Request.get("/").withTarget(target)).status())
          .as(target)
          .isNotEqualTo(200);
    }
    assertThat(text(router, "/admin/x?key")).isEqualTo("root");
    assertThat(text(router, "/administer")).isEqualTo("null");
  }

  @Test
  void oneHookAnswersForExceptionsNowAndLater() throws Exception {
    HttpHandler site =
        new Router()
            .get(
                "/now",
                _ -> {
                  throw new IOException("now");
                })
            .get(
                "/later",
                _ ->
                    Reply.later(
                        CompletableFuture.<Response>failedFuture(new IOException("later"))
                            .thenApply(it -> it)))
            .recoveredBy((request, cause) -> Response.text(request.target() + " " + cause));

    assertThat(text(site, "/now")).isEqualTo("/now java.io.IOException: now");
    assertThat(text(site, "/later")).isEqualTo("/later java.io.IOException: later");
  }

  @Test
  void aRedirectKeepsUsersTextInItsField() {
    assertThat(Response.redirect("/é x\r\nSet-Cookie: a").header("Location"))
        .isEqualTo("/%C3%A9%20x%0D%0ASet-Cookie:%20a");
  }

  @Test
  void aHandlerInMemoryStreamsBothWaysAndHasTheServersLimits() throws Exception {
    byte[] large = randomBytes(3 * MIB);
    Request upload = Request.post("/", Body.of(large));

    assertThat(ask(HttpHandler.streaming(ECHO), upload).body().bytes()).isEqualTo(large);
    assertThat(get(server().maxBodyBytes(MIB).inMemory(ECHO).send(upload)).status()).isEqualTo(413);
  }

  @Test
  void aSiblingThatTheClientAcceptsIsSentInPlaceOfTheFile() throws Exception {
    for (String name : List.of("app.js", "app.js.gz", "app.js.br")) {
      Files.writeString(directory.resolve(name), name);
    }
    StaticFiles files = StaticFiles.under(directory).withPrecompressed();

    Response packed =
        ask(files, Request.get("/app.js").withHeader("Accept-Encoding", "br;q=0.1, gzip"));
    Response plain = ask(files, Request.get("/app.js"));

    assertThat(packed.body().bytes()).asString().isEqualTo("app.js.gz");
    assertThat(packed.headers().toString())
        .contains("Content-Encoding: gzip", "javascript", "Vary: Accept-Encoding");
    assertThat(plain.body().text()).isEqualTo("app.js");
    assertThat(plain.header("ETag")).isNotEqualTo(packed.header("ETag"));
  }

  @Test
  void aSiblingThatIsNoFileDoesNotHideTheFile() throws Exception {
    Files.writeString(directory.resolve("app.js"), "plain");
    Files.createDirectory(directory.resolve("app.js.gz"));
    StaticFiles files = StaticFiles.under(directory).withPrecompressed();

    Response response = ask(files, Request.get("/app.js").withHeader("Accept-Encoding", "gzip"));

    assertThat(response.body().text()).isEqualTo("plain");
  }

  @ParameterizedTest
  @CsvSource({"GET, 0", "POST, 0", "POST, 5", "PUT, 200000", "HEAD, 0"})
  void lengthsAreTheSameInMemoryAsOnAWire(String method, int bytes) throws Exception {
    HttpHandler handler =
        it ->
            Response.of(200)
                .withHeader("Seen", "" + it.headers().contentLength())
                .withBody(Body.of(new byte[bytes + 1]));
    Request sent = Request.of(method, url(serve(handler))).withBody(Body.of(new byte[bytes]));

    Response real = get(client().build().send(sent));
    Response inMemory = ask(handler, sent);

    assertThat(inMemory.header("Seen")).isEqualTo(real.header("Seen"));
    assertThat(inMemory.headers().contentLength())
        .isEqualTo(real.headers().contentLength())
        .isEqualTo(bytes + 1);
  }

  @Test
  void aFallbackPageAnswersForPathsButNotForMissingAssets() throws Exception {
    Files.writeString(directory.resolve("index.html"), "app");
    StaticFiles files = StaticFiles.under(directory).withFallback("index.html");

    assertThat(text(files, "/users/7")).isEqualTo("app");
    assertThat(text(files, "/gone.js")).startsWith("404");
    Request page = Request.get("/users/a.b");
    assertThat(ask(files, page.withHeader("Accept", "text/html;q=0.9")).status()).isEqualTo(200);
    assertThat(ask(files, page.withHeader("Accept", "*/*")).status()).isEqualTo(404);
  }

  @Test
  void filesAreServedFromInsideAJarAndNoneOutsideTheirDirectory() throws Exception {
    Wire wire = open(StaticFiles.onClassPath("org/assertj/core/api"));

    assertThat(wire.ask(head("GET /Assertions.class", "Range: bytes=0-1")).body()).isEqualTo("Êþ");
    assertThat(wire.ask(head("GET /Assertions.class")).body()).hasSizeGreaterThan(10_000);
    assertThat(wire.ask(head("GET /../data/Offset.class")).status()).isEqualTo(404);
    assertThatIOException()
        .isThrownBy(() -> StaticFiles.onClassPath("no/such"))
        .withMessageContaining("no/such");
  }
}

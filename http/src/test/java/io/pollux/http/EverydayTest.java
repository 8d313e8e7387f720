package io.pollux.http;

import static io.pollux.testing.Waits.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Mounts, subtree filters, recovery, files of the class path, and handlers served in memory. */
class EverydayTest extends Fixture {
  private static final Attribute<String> USER = new Attribute<>("user");

  private Response ask(HttpHandler handler, Request request) throws Exception {
    return get(server().inMemory(handler).send(request));
  }

  private String text(HttpHandler handler, String target) throws Exception {
    return ask(handler, Request.get(target)).body().text();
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

    assertThat(packed.body().text()).isEqualTo("app.js.gz");
    assertThat(packed.headers().toString())
        .contains("Content-Encoding: gzip", "javascript", "Vary: Accept-Encoding");
    assertThat(plain.body().text()).isEqualTo("app.js");
    assertThat(plain.header("ETag")).isNotEqualTo(packed.header("ETag"));
  }

  @Test
  void aFallbackPageAnswersForPathsButNotForMissingAssets() throws Exception {
    Files.writeString(directory.resolve("index.html"), "app");
    StaticFiles files = StaticFiles.under(directory).withFallback("index.html");

    assertThat(text(files, "/users/7")).isEqualTo("app");
    assertThat(text(files, "/gone.js")).startsWith("404");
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

package io.pollux.http;

import static io.pollux.testing.Waits.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pollux.scheduler.Handlers;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Filters, guarded routes and settings do what they seem to. */
class GuardsTest extends Fixture {
  @Override
  protected Handlers handlers() {
    return Handlers.onLoop();
  }

  @Test
  void aFilterSeesARefusalAsAResponse() throws Exception {
    Router router =
        new Router()
            .get(
                "/now",
                _ -> {
                  throw new HttpException(403, "no");
                })
            .get(
                "/later",
                _ -> Reply.later(CompletableFuture.failedFuture(new HttpException(403, "no"))));
    Wire wire =
        open(
            router.filteredBy(
                (request, next) ->
                    next.handle(request).map(it -> it.withHeader("Seen", "" + it.status()))));
    assertThat(wire.ask(head("GET /now")).fields()).containsEntry("Seen", "403");
    assertThat(wire.ask(head("GET /later")).fields()).containsEntry("Seen", "403");
  }

  @Test
  void recoverGetsTheCauseUnwrapped() throws Exception {
    CompletableFuture<Response> failed = CompletableFuture.failedFuture(new IOException("down"));
    open(_ ->
            Reply.later(failed.thenApply(it -> it))
                .recover(cause -> Response.text(cause.getMessage())))
        .send(head("GET /"))
        .expect(200, "down");
  }

  @ParameterizedTest
  @CsvSource({
    "/private/key,403",
    "/private//key,403",
    "/private%2Fkey,400",
    "/private/key/,404",
    "//private/key,403"
  })
  void aGuardedFileHasNoSecondSpelling(String path, int status) throws Exception {
    Files.writeString(Files.createDirectory(directory.resolve("private")).resolve("key"), "secret");
    Files.writeString(directory.resolve("private/notice"), "for all");
    Wire wire = open(new Router().files("/", directory).get("/private/key", _ -> Response.of(403)));
    wire.send(head("GET /private/notice")).expect(200, "for all");
    assertThat(wire.ask(head("GET " + path)).status()).isEqualTo(status);
  }

  @Test
  void aFaultInStreamsBodyIsTheServers() throws Exception {
    HttpHandler faulty =
        new HttpHandler() {
          @Override
          public Reply handle(Request request) {
            return Response.of(200);
          }

          @Override
          public boolean streamsBody(Request head) {
            throw new IllegalStateException("undecided");
          }
        };
    open(faulty).send(head("POST /", "Content-Length: 1")).expectLast(500);
    assertThat(leaks.nextError()).hasMessage("undecided");
  }

  @Test
  void waitingOnALoopFailsEvenForABodyThatCameAtOnce() throws Exception {
    Wire wire = open(HttpHandler.streaming(request -> Response.text(request.body().text())));
    assertThat(wire.ask(head("POST /", "Content-Length: 1") + "a").status()).isEqualTo(500);
    assertThat(leaks.nextError()).hasMessageContaining("would hang the loop");
  }

  @Test
  void aBadSettingIsRefusedWhereItIsGiven() {
    assertThatThrownBy(() -> server().maxConnections(0)).hasMessageContaining("maxConnections");
    assertThatThrownBy(() -> client().idleTimeout(Duration.ZERO))
        .hasMessageContaining("idleTimeout");
  }

  @Test
  void backendsNameTheMembersThatAreSetAside() throws Exception {
    HttpServer gone = serve(TARGET);
    Backends backends = client().backends(List.of(url(gone))).setAsideAfter(1, Duration.ofDays(1));
    CompletableFuture<String> change = new CompletableFuture<>();
    backends.onHealthChange((origin, well) -> change.complete(origin + " " + well));
    get(gone.shutdown(Duration.ZERO));
    assertThat(backends.membersSetAside()).isEmpty();
    failureOf(backends.send(Request.get("/")));
    assertThat(backends.membersSetAside()).isEqualTo(backends.members()).containsExactly(url(gone));
    assertThat(get(change)).isEqualTo(url(gone) + " false");
  }
}

package io.pollux.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RouterTest {
  private final Router router =
      new Router()
          .get("/", _ -> Response.text("root"))
          .get("/users/{id}", request -> Response.text("user " + request.parameter("id")))
          .get("/users/me", _ -> Response.text("me"))
          .delete("/users/{name}", request -> Response.text("gone " + request.parameter("name")))
          .get("/café", _ -> Response.text("coffee"))
          .any("/raw/{rest...}", request -> Response.text("rest " + request.parameter("rest")))
          .post("/upload", HttpHandler.streaming(Fixture.ECHO));

  private Response ask(String method, String target) throws Exception {
    return (Response) router.handle(Request.of(method, target));
  }

  @ParameterizedTest
  @CsvSource({
    "GET,/?a=b,root",
    "HEAD,/,root",
    "GET,/users/7,user 7",
    "GET,/users/me,me",
    "GET,/users/%6De,me",
    "DELETE,/users/me,gone me",
    "GET,/users/a%2Fb%C3%A9,user a/bé",
    "GET,/caf%C3%A9,coffee",
    "PATCH,/raw/a/b,rest a/b",
    "GET,/raw/,rest",
    "GET,/users/,404 Not Found",
    "GET,/users/7/,404 Not Found",
    "GET,/raw,404 Not Found",
    "GET,/upload,405 Method Not Allowed"
  })
  void choosesTheMostSpecificRoute(String method, String target, String expected) throws Exception {
    assertThat(ask(method, target).body().text().trim()).isEqualTo(expected);
  }

  @Test
  void aWrongMethodLearnsTheRightOnes() throws Exception {
    assertThat(ask("PUT", "/users/7").header("Allow")).isEqualTo("DELETE, GET, HEAD");
  }

  @Test
  void eachRouteDecidesWhetherItStreamsEvenBehindAFilter() throws Exception {
    HttpHandler filtered =
        router.filteredBy(
            (request, next) -> next.handle(request).map(it -> it.withHeader("Seen", "yes")));
    assertThat(filtered.streamsBody(Request.of("POST", "/upload"))).isTrue();
    assertThat(filtered.streamsBody(Request.of("POST", "/raw/a"))).isFalse();
    assertThat(((Response) filtered.handle(Request.get("/"))).header("Seen")).isEqualTo("yes");
  }

  @ParameterizedTest
  @ValueSource(strings = {"users", "/users/{other}", "/a{b}", "/{a}/{a}", "/{a...}/b"})
  void wrongOrRepeatedPatternsAreRefused(String pattern) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> router.get(pattern, Fixture.ECHO))
        .withMessageContaining(pattern);
  }
}

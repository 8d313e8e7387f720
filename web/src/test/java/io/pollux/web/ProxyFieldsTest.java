package io.pollux.web;

import static io.pollux.testing.Waits.get;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.http.Body;
import io.pollux.http.Headers;
import io.pollux.http.HttpClient;
import io.pollux.http.HttpHandler;
import io.pollux.http.Request;
import io.pollux.http.Response;
import java.io.IOException;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Which of a client's fields reach a backend, in the head and in the trailers. */
@ParameterizedClass
@ValueSource(strings = {"http", "h2c"})
class ProxyFieldsTest extends Fixture {
  private static final HttpHandler ECHO =
      request -> Response.text("" + request.headers() + request.body().trailers());
  private static final List<String> FOR_PROXIES =
      List.of(
          "X_Forwarded_For",
          "x.forwarded_host",
          "X-Forwarded-Ssl",
          "X-Forwarded-Scheme",
          "X-Forwarded-Client-Cert",
          "X-Forwarded-User",
          "X_Real_IP",
          "Client-IP",
          "True-Client-IP",
          "CF-Connecting-IP",
          "Front-End-Https",
          "X-Url-Scheme",
          "X-Original-URL",
          "X-Rewrite-URL",
          "Client-Cert",
          "X-SSL-Client-Verify",
          "Proxy",
          "Content_Length",
          "Transfer_Encoding");
  private static final List<String> FOR_HEADS =
      List.of(
          "Authorization", "WWW-Authenticate", "Cookie", "Set-Cookie", "Location", "Content-Type");

  @Parameter String scheme;

  private String urlOf(HttpHandler handler) throws IOException {
    return url(serve(handler)).replace("http", scheme);
  }

  private String proxyTo(HttpHandler backend, UnaryOperator<Request> filter) throws IOException {
    return urlOf(
        ReverseProxy.to(HttpClient.builder(scheduler).backends(List.of(urlOf(backend))))
            .filteredBy((request, next) -> next.handle(filter.apply(request))));
  }

  private static Headers forged(List<String> names) {
    Headers fields = Headers.of();
    for (String name : names) {
      fields = fields.plus(name, "forged");
    }
    return fields;
  }

  private static Body followedBy(Headers trailers) {
    return Body.writtenBy(out -> out.setTrailers(trailers));
  }

  private String post(String url, Headers head, Headers trailers) throws Exception {
    return get(client.send(Request.post(url, followedBy(trailers)).withHeaders(head)))
        .body()
        .text();
  }

  @Test
  void whatOnlyAProxyMaySayIsNotPassedOn() throws Exception {
    Headers fields = forged(FOR_PROXIES);

    assertThat(post(proxyTo(ECHO, it -> it), fields.plus("api_key", "1"), fields.plus("sum", "2")))
        .contains("api_key: 1", "sum: 2")
        .doesNotContain("forged");
  }

  @Test
  void aFiltersWordStandsInEverySpelling() throws Exception {
    String url =
        proxyTo(
            ECHO,
            request ->
                request
                    .withHeaders(request.headers().without("x-admin"))
                    .withHeader("x-user", "ann")
                    .withHeader("x_role", "guest")
                    .withHeader("x-forwarded-user", "bob"));
    List<String> names = List.of("X_User", "X.User", "X-User", "X-Role", "X_Checked");

    assertThat(
            post(
                url, forged(names).plus("X_Admin", "forged").plus("x-checked", "1"), forged(names)))
        .contains("x-user: ann", "x_role: guest", "x-forwarded-user: bob", "x-checked: 1")
        .doesNotContain("forged");
  }

  @Test
  void aRequestsTrailersReachAnEndpointButNoneForAHeadPassesTheProxy() throws Exception {
    assertThat(post(urlOf(ECHO), Headers.of(), forged(FOR_HEADS)).lines())
        .filteredOn(line -> line.endsWith("forged"))
        .hasSameSizeAs(FOR_HEADS);
    assertThat(post(proxyTo(ECHO, it -> it), Headers.of(), forged(FOR_HEADS)))
        .doesNotContain("forged");
  }

  @Test
  void aResponsesTrailersArriveApartFromItsHead() throws Exception {
    HttpHandler backend = _ -> Response.of(200).withBody(followedBy(forged(FOR_HEADS)));

    for (String url : List.of(urlOf(backend), proxyTo(backend, it -> it))) {
      Response response = get(client.send(Request.get(url)));
      for (String name : FOR_HEADS) {
        assertThat(response.body().trailers().first(name)).as(name).isEqualTo("forged");
        assertThat(response.header(name)).as(name).isNull();
      }
    }
  }
}

package io.pollux.http;

import static io.pollux.testing.Waits.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pollux.http.internal.client.Redirects;
import io.pollux.scheduler.RequestException;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedirectTest extends Fixture {
  private static Response redirect(int status, String location) {
    return Response.of(status).withHeader("Location", location);
  }

  @ParameterizedTest
  @CsvSource({
    "POST,301,/x,GET http://a/x",
    "POST,302,x,GET http://a/b/x",
    "PUT,302,../x?y#z,PUT http://a/x?y",
    "PUT,303,?y,GET http://a/b/c?y",
    "HEAD,303,//b,HEAD http://b/",
    "POST,307,https://b:1/x,POST https://b:1/x",
    "POST,308,/a b|Ã©,POST http://a/a%20b|%C3%A9",
    "GET,302,#z,GET http://a/b/c?d",
    "GET,302,../../../x,GET http://a/x",
    "GET,302,/x/./y/../z?q=/../,GET http://a/x/z?q=/../",
    "GET,302,//b/x//y/..,GET http://b/x//",
    "GET,302,/x/..y/.,GET http://a/x/..y/",
    "GET,300,/x,null",
    "GET,201,/x,null"
  })
  void methodsAndUrls(String method, int status, String location, String expected)
      throws Exception {
    assertThat(
            String.valueOf(
                Redirects.next(Request.of(method, "http://a/b/c?d"), redirect(status, location))))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "x,http://a/b//x",
    "../x,http://a/b/x",
    "./,http://a/b//",
    "'',http://a/b//c?d|e",
    "/a[1].txt?q={%zz},http://a/a[1].txt?q={%zz}",
    "x:y/z,!",
    "./x:y,http://a/b//x:y",
    "HTTP://B:80,http://b/",
    "//bÃ¼cher.test?q,http://xn--bcher-kva.test/?q"
  })
  void locationsResolveAsInRfc3986(String location, String expected) throws Exception {
    Callable<Request> next =
        () -> Redirects.next(Request.get("http://a/b//c?d|e"), redirect(302, location));
    if (expected.equals("!")) {
      assertThatThrownBy(next::call).isInstanceOf(ProtocolException.class);
    } else {
      assertThat(next.call()).hasToString("GET " + expected);
    }
  }

  @Test
  void credentialsStayWithTheirOriginAndOffPlainHttp() throws Exception {
    Request request =
        Request.get("https://a/")
            .withHeaders(Headers.of("Authorization", "1", "Cookie", "2", "Accept", "3"));
    assertThat(Redirects.next(request, redirect(302, "https://A:443/x")).headers())
        .hasToString(request.headers().toString());
    assertThat(Redirects.next(request, redirect(302, "https://a:444/")).headers())
        .hasToString("Accept: 3\n");
    assertThat(Redirects.next(request, redirect(302, "http://a/"))).isNull();
    assertThatExceptionOfType(ProtocolException.class)
        .isThrownBy(() -> Redirects.next(request, redirect(302, "file:///etc/passwd")));
  }

  @Test
  void theyAreFollowedOnlyIfAskedAndOnlySoFar() throws Exception {
    String url =
        url(
            serve(
                request -> {
                  int left = Integer.parseInt(request.path().substring(1));
                  return left == 0 ? ECHO.handle(request) : redirect(307, "/" + (left - 1));
                }));
    HttpClient client = client().followRedirects(3).build();
    assertThat(get(client().build().send(Request.get(url + "/1"))).status()).isEqualTo(307);
    assertThat(get(client.stream(Request.post(url + "/3", Body.of("again")))).body().text())
        .isEqualTo("again");
    assertThat(
            get(client.send(Request.post(url + "/1", Body.writtenBy(out -> out.write("once")))))
                .status())
        .isEqualTo(307);
    assertThat(failureOf(client.send(Request.get(url + "/4"))))
        .hasMessageContaining("followRedirects (3)");
  }

  @Test
  void oneDeadlineCoversThemAll() throws Exception {
    String url =
        url(
            serve(
                _ ->
                    Reply.later(
                        scheduler()
                            .sleep(Duration.ofMillis(20))
                            .thenApply(_ -> redirect(302, "/")))));
    assertThat(
            failureOf(
                client()
                    .followRedirects(100)
                    .build()
                    .send(Request.get(url), Duration.ofMillis(200))))
        .isInstanceOfSatisfying(RequestException.class, it -> assertThat(it.isTimeout()).isTrue());
  }
}

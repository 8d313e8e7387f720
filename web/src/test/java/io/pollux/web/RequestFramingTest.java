package io.pollux.web;

import static io.pollux.testing.Waits.get;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.http.Body;
import io.pollux.http.HttpClient;
import io.pollux.http.HttpHandler;
import io.pollux.http.HttpServer;
import io.pollux.http.Request;
import io.pollux.http.Response;
import io.pollux.testing.Tool;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the client and the proxy say of a request's body, and forms that are sent twice. */
class RequestFramingTest extends Fixture {
  private static final HttpHandler LENGTH = it -> Response.text(it.header("Content-Length") + ";");

  private HttpServer proxyTo(String scheme) throws IOException {
    return serve(
        ReverseProxy.to(
            HttpClient.builder(scheduler)
                .backends(List.of(url(serve(LENGTH)).replace("http", scheme)))));
  }

  /** The lengths are what nginx passes on. */
  @ParameterizedTest
  @CsvSource({
    "GET, , null",
    "GET, Content-Length: 0, 0",
    "DELETE, , null",
    "DELETE, Content-Length: 0, 0",
    "OPTIONS, Content-Length: 0, 0",
    "POST, , null",
    "POST, Content-Length: 0, 0",
    "PUT, , null",
    "PUT, Content-Length: 0, 0"
  })
  void theProxyKeepsTheFramingOfAnEmptyBody(String method, String field, String length)
      throws Exception {
    for (String scheme : List.of("http", "h2c")) {
      HttpServer proxy = proxyTo(scheme);

      Socket socket =
          send(
              proxy,
              method
                  + " / HTTP/1.1\r\nHost: a\r\n"
                  + (field == null ? "" : field + "\r\n")
                  + "\r\n");
      readThrough(socket.getInputStream(), "\r\n\r\n");
      assertThat(readThrough(socket.getInputStream(), ";")).as(scheme).isEqualTo(length + ";");

      List<String> curl =
          List.of(
              "curl",
              "-sS",
              "--noproxy",
              "*",
              "--http2-prior-knowledge",
              "-X",
              method,
              "-H",
              requireNonNullElse(field, "X: y"),
              url(proxy));
      assertThat(Tool.run(directory, curl)).as("HTTP/2 to " + scheme).isEqualTo(length + ";");
    }
  }

  /** A slash stands for CRLF. */
  @ParameterizedTest
  @CsvSource({
    "text/plain, 2/ab/1/c/0//, 3",
    "text/plain, 0//, 0",
    "text/plain, 2/ab/, null",
    "text/plain, 2/ab/0/X-Sum: 1//, null",
    "application/grpc, 2/ab/0//, null"
  })
  void chunksThatHaveAllComeWithTheirHeadAreSentWithALength(
      String type, String chunks, String length) throws Exception {
    String backend = url(serve(HttpHandler.streaming(LENGTH)));
    for (String scheme : List.of("http", "h2c")) {
      HttpServer proxy =
          serve(
              ReverseProxy.to(
                  HttpClient.builder(scheduler)
                      .backends(List.of(backend.replace("http", scheme)))));
      // The second finds a connection ready.
      for (int i = 0; i < 2; i++) {
        Socket socket =
            send(
                proxy,
                "POST / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\nContent-Type: "
                    + type
                    + "\r\n\r\n"
                    + chunks.replace("/", "\r\n"));
        readThrough(socket.getInputStream(), "\r\n\r\n");
        assertThat(readThrough(socket.getInputStream(), ";")).as(scheme).isEqualTo(length + ";");
      }
    }
  }

  @Test
  void aProxyBehindALambdaSendsEveryUploadWithALength() throws Exception {
    ReverseProxy proxy =
        ReverseProxy.to(HttpClient.builder(scheduler).backends(List.of(url(serve(LENGTH)))));
    Request post =
        Request.post(
            url(serve(request -> proxy.handle(request))),
            Body.writtenBy(out -> out.write(new byte[500_000])));

    assertThat(get(client.send(post)).body().text()).isEqualTo("500000;");
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "h2c"})
  void theClientGivesALengthOfZeroIfItIsToldToOrTheMethodHasABody(String scheme) throws Exception {
    String url =
        url(serve(it -> it.path().equals("/moved") ? Response.redirect("/") : LENGTH.handle(it)))
            .replace("http", scheme);
    HttpClient following = HttpClient.builder(scheduler).followRedirects(1).build();
    List<String> lengths = new ArrayList<>();
    for (Request request :
        List.of(
            Request.get(url),
            Request.get(url).withHeader("Content-Length", "0"),
            Request.of("DELETE", url).withHeader("Content-Length", "0"),
            Request.of("POST", url),
            Request.of("POST", url + "/moved").withHeader("Content-Length", "0"))) {
      lengths.add(get(following.send(request)).body().text());
    }
    assertThat(lengths).containsExactly("null;", "0;", "0;", "0;", "null;");
  }

  @ParameterizedTest
  @ValueSource(ints = {307, 308})
  void aMultipartFormFollowsARedirect(int status) throws Exception {
    String url =
        url(
            serve(
                it ->
                    it.path().equals("/")
                        ? Response.redirect(status, "/new")
                        : Response.of(200).withBody(it.body())));
    Path file = Files.writeString(directory.resolve("big"), "x".repeat(300_000));
    Request post =
        new FormData()
            .field("a", "1")
            .file("b", file, "text/plain")
            .file("c", "c.txt", new byte[] {'c'}, "text/plain")
            .postTo(url);

    Response response = get(HttpClient.builder(scheduler).followRedirects(1).build().send(post));

    assertThat(response.status()).isEqualTo(200);
    assertThat(response.body().text()).hasSizeGreaterThan(300_000).isEqualTo(post.body().text());
  }
}

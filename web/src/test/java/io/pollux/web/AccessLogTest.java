package io.pollux.web;

import static io.pollux.testing.Waits.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pollux.http.HttpHandler;
import io.pollux.http.HttpServer;
import io.pollux.http.Response;
import java.io.ByteArrayOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class AccessLogTest extends Fixture {
  private static final HttpHandler HELLO = _ -> Response.text("hello");

  @Test
  void aRequestsTextStaysTextOnOneLine() throws Exception {
    Path file = Files.writeString(directory.resolve("log"), "earlier\n");
    try (AccessLog log = AccessLog.to(file)) {
      Socket socket =
          send(
              serve(HELLO.filteredBy(log)),
              "GET /a?b=%0a HTTP/1.0\r\nUser-Agent: x\" \\\ty\u009b\r\n\r\n");
      readThrough(socket.getInputStream(), "hello");
      scheduler.close();
    }

    assertThat(
            Files.readString(file).replaceFirst("\\d\\d/\\w{3}/\\d{4}(:\\d\\d){3} [-+]\\d{4}", "T"))
        .isEqualTo(
            "earlier\n127.0.0.1 - - [T] \"GET /a?b=%0a HTTP/1.0\" 200 5 \"-\" \"x\\x22 \\x5C\\x09y\\x9B\"\n");
  }

  @Test
  void aTargetThatHangsCostsLinesAndHoldsUpNoRequest() throws Exception {
    CompletableFuture<Void> release = new CompletableFuture<>();
    OutputStream stuck =
        new OutputStream() {
          @Override
          public void write(int value) {
            release.join();
          }
        };
    try (AccessLog log = AccessLog.to(stuck)) {
      HttpServer server = serve(HELLO.filteredBy(log));
      try {
        for (int i = 0; i < 300; i++) {
          assertThat(fetch(server, "Referer", "x".repeat(30_000)).status()).isEqualTo(200);
        }
        until("lines are dropped", () -> log.droppedLines() > 0);
      } finally {
        release.complete(null);
      }
    }
  }

  @Test
  void anUncheckedFailureCostsOnlyItsOwnLines() throws Exception {
    ByteArrayOutputStream written = new ByteArrayOutputStream();
    AtomicBoolean failed = new AtomicBoolean();
    AccessLog log =
        AccessLog.to(
            new FilterOutputStream(written) {
              @Override
              public void write(byte[] bytes) throws IOException {
                if (!failed.getAndSet(true)) {
                  throw new IllegalStateException("as asked");
                }
                out.write(bytes);
              }
            });
    HttpServer server = serve(HELLO.filteredBy(log));
    fetch(server);
    until("the line is lost", () -> log.droppedLines() == 1);
    fetch(server);

    assertThat(leaks.nextError()).hasRootCauseMessage("as asked");
    until("the next line is written", () -> written.size() > 0);
    assertThatThrownBy(log::close).hasRootCauseMessage("as asked");
  }

  @Test
  void aFullDiskIsReported() throws Exception {
    AccessLog log = AccessLog.to(Path.of("/dev/full"));
    HttpServer server = serve(HELLO.filteredBy(log));
    fetch(server);
    until("the line is lost", () -> log.droppedLines() == 1);

    fetch(server);

    assertThat(leaks.nextError()).isInstanceOf(IOException.class);
    assertThatThrownBy(log::close).hasCauseInstanceOf(IOException.class);
  }
}

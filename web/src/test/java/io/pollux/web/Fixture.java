package io.pollux.web;

import static io.pollux.testing.Waits.get;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.http.Headers;
import io.pollux.http.HttpClient;
import io.pollux.http.HttpHandler;
import io.pollux.http.HttpServer;
import io.pollux.http.Request;
import io.pollux.http.Response;
import io.pollux.scheduler.Scheduler;
import io.pollux.testing.LeakCheck;
import io.pollux.testing.Waits;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The base of the tests that need a server. */
abstract class Fixture {
  static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  @RegisterExtension final LeakCheck leaks = new LeakCheck();
  @TempDir Path directory;
  Scheduler scheduler;
  HttpClient client;

  @BeforeEach
  void start() {
    scheduler =
        leaks.closeLater(
            Scheduler.builder()
                .loops(2)
                .shutdownTimeout(Duration.ZERO)
                .loopOptions(options -> options.onError((_, cause) -> leaks.errors.add(cause)))
                .start());
    client = HttpClient.builder(scheduler).build();
  }

  HttpServer serve(HttpHandler handler) throws IOException {
    return HttpServer.builder(scheduler).serve(ANY_PORT, handler);
  }

  static String url(HttpServer server) {
    return "http://127.0.0.1:" + server.port();
  }

  /** Sends a GET with these names and values of fields. */
  Response fetch(HttpServer server, String... fields) throws Exception {
    return get(client.send(Request.get(url(server)).withHeaders(Headers.of(fields))));
  }

  Socket send(HttpServer server, String bytes) throws IOException {
    Socket socket = leaks.closeLater(new Socket(ANY_PORT.getAddress(), server.port()));
    socket.setSoTimeout(Waits.PATIENCE_SECONDS * 1000);
    socket.getOutputStream().write(bytes.getBytes(ISO_8859_1));
    return socket;
  }

  static String readThrough(InputStream in, String end) throws IOException {
    StringBuilder text = new StringBuilder();
    while (!text.toString().endsWith(end)) {
      int next = in.read();
      assertThat(next).as("the byte after %s", text).isNotNegative();
      text.append((char) next);
    }
    return text.toString();
  }
}

package io.pollux.http.http2;

import static io.pollux.http.http2.FrameWire.FRAME_BYTES;
import static io.pollux.http.http2.FrameWire.PREFACE;
import static io.pollux.http.http2.FrameWire.settings;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.core.ClientTls;
import io.pollux.core.Identity;
import io.pollux.core.ServerTls;
import io.pollux.core.Trust;
import io.pollux.http.Body;
import io.pollux.http.Fixture;
import io.pollux.http.HttpHandler;
import io.pollux.http.HttpServer;
import io.pollux.http.Reply;
import io.pollux.http.Request;
import io.pollux.http.Response;
import io.pollux.testing.LeakCheck;
import io.pollux.testing.Tool;
import io.pollux.testing.Waits;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/** The base of the tests of HTTP/2. */
abstract class Http2Fixture extends Fixture {
  static final Duration BRIEF = Duration.ofMillis(100);

  /** What a stream's window starts at. */
  static final int WINDOW_BYTES = 128 * KIB;

  static final String FULL_FRAME = "x".repeat(FRAME_BYTES);

  static String h2c(HttpServer server) {
    return "h2c://127.0.0.1:" + server.port();
  }

  /** Takes a setting, its value, and so on. */
  FrameWire dial(HttpServer server, int... pairs) throws IOException {
    return leaks
        .closeLater(new FrameWire(new Socket(ANY_PORT.getAddress(), server.port())))
        .send(PREFACE + settings(pairs));
  }

  /** Returns a handler that hands each request to the test, and answers when that says. */
  static HttpHandler handingTo(BlockingQueue<Pending> pending) {
    return request -> {
      CompletableFuture<Response> response = new CompletableFuture<>();
      pending.add(new Pending(request, response));
      return Reply.later(response);
    };
  }

  record Pending(Request request, CompletableFuture<Response> response) {
    void answer(String text) {
      response.complete(Response.text(text));
    }
  }

  /** Returns a body that goes on for ever, and counts what has been taken of it. */
  static Body endless(AtomicLong written) {
    return Body.writtenBy(
        out -> {
          while (true) {
            out.write(new byte[FRAME_BYTES]);
            written.addAndGet(FRAME_BYTES);
          }
        });
  }

  ServerTls.Builder serverTls() throws Exception {
    Tool.makeCertificate(directory);
    return ServerTls.builder(
            Identity.fromPem(directory.resolve("cert.pem"), directory.resolve("key.pem")))
        .onHandshakeFailure((_, _) -> {});
  }

  ClientTls.Builder clientTls() throws IOException {
    return ClientTls.builder().trust(Trust.fromPem(directory.resolve("cert.pem")));
  }

  MockOrigin mockOrigin() throws IOException {
    return new MockOrigin(leaks.closeLater(new ServerSocket(0, 50, ANY_PORT.getAddress())), leaks);
  }

  /** A server that the test plays by hand. */
  record MockOrigin(ServerSocket socket, LeakCheck leaks) {
    String url() {
      return "h2c://127.0.0.1:" + socket.getLocalPort();
    }

    FrameWire accept(int... pairs) throws IOException {
      socket.setSoTimeout(Waits.PATIENCE_SECONDS * 1000);
      FrameWire wire = leaks.closeLater(new FrameWire(socket.accept()));
      assertThat(wire.read(PREFACE.length())).isEqualTo(PREFACE);
      return wire.send(settings(pairs));
    }
  }
}

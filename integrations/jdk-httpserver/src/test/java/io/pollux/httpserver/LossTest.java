package io.pollux.httpserver;

import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.next;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.BasicAuthenticator;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.pollux.testing.Program;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Uploads and responses arrive, in whatever order a program does things. */
class LossTest extends Servers {
  private static final int UPLOAD_BYTES = 1_000_000;

  private final BlockingQueue<HttpExchange> held = new LinkedBlockingQueue<>();

  @ParameterizedTest
  @CsvSource({"2, true, true", "2, true, false", "20000, false, true", "100000, true, true"})
  void anUploadIsReadAfterItsWholeResponse(int length, boolean flushes, boolean declared)
      throws Exception {
    Wire client = dial(serving(held::add));
    client.ask(
        "POST /", declared ? "Content-Length: " + UPLOAD_BYTES : "Transfer-Encoding: chunked");
    HttpExchange exchange = next(held);
    Future<Void> read =
        leaks.inBackground(
            () -> {
              try (exchange) {
                exchange.sendResponseHeaders(202, length);
                exchange.getResponseBody().write(new byte[length]);
                if (flushes) {
                  exchange.getResponseBody().flush();
                }
                assertThat(exchange.getRequestBody().readAllBytes().length).isEqualTo(UPLOAD_BYTES);
              }
            });

    assertThat(client.answer().body()).hasSize(length);
    String upload = "x".repeat(UPLOAD_BYTES);
    client.send(declared ? upload : "%x\r\n%s\r\n0\r\n\r\n".formatted(UPLOAD_BYTES, upload));

    get(read);
    client.ask("GET /");
    answer(next(held), "next");
    assertThat(client.answer().body()).isEqualTo("next");
  }

  @Test
  void anUploadThatAnAuthenticatorRefusesIsReadToItsEnd() throws Exception {
    HttpServer server = bound();
    server
        .createContext("/", exchange -> answer(exchange, "in"))
        .setAuthenticator(
            new BasicAuthenticator("realm") {
              @Override
              public boolean checkCredentials(String user, String password) {
                return true;
              }
            });
    server.start();
    Wire client = dial(server).ask("POST /", "Content-Length: " + 30 * UPLOAD_BYTES);

    for (int i = 0; i < 30; i++) {
      client.send("x".repeat(UPLOAD_BYTES));
    }

    assertThat(client.answer().status()).isEqualTo(401);
    assertThat(client.get("/", "Authorization: Basic YTpi").body()).isEqualTo("in");
  }

  @Test
  void whatWasFlushedArrivesThoughTheHandlerThenThrows() throws Exception {
    HttpServer server =
        serving(
            exchange -> {
              exchange.sendResponseHeaders(200, 0);
              exchange.getResponseBody().write("so far".getBytes(UTF_8));
              exchange.getResponseBody().flush();
              throw new IOException("expected by a test");
            });

    for (int i = 0; i < 50; i++) {
      Wire client = dial(server).ask("GET /");
      client.head();
      assertThat(client.chunk()).isEqualTo("so far");
    }
  }

  @Test
  void aHandlerSeesTheDateThatWasSent() throws Exception {
    Wire client = dial(serving(held::add)).ask("GET /");
    HttpExchange exchange = next(held);

    exchange.sendResponseHeaders(204, -1);

    assertThat(client.head().headers())
        .containsEntry("date", exchange.getResponseHeaders().getFirst("Date"));
  }

  @ParameterizedTest
  @CsvSource({
    "fixed, 2, exit",
    "fixed, 60000, exit",
    "chunked, 2, exit",
    "fixed, 8000000, exit",
    "chunked, 8000000, exit",
    "fixed, 8000000, stop"
  })
  void aClosedResponseArrivesThoughTheProgramEndsAtOnce(String framing, int length, String end)
      throws Exception {
    Program program =
        leaks.closeLater(
            new Program(
                Program.command(
                    Main.class, "-Dcom.sun.net.httpserver.HttpServerProvider=" + providerName)));
    Socket socket = leaks.closeLater(new Socket());
    socket.setReceiveBufferSize(4096);
    socket.connect(
        new InetSocketAddress(ANY_PORT.getAddress(), Integer.parseInt(program.nextLine())));

    String body = new Wire(socket).get("/" + framing + "/" + length + "/" + end).body();

    assertThat(body.length()).isEqualTo(length);
    assertThat(program.awaitExit()).isZero();
  }

  static final class Main {
    public static void main(String[] args) throws Exception {
      HttpServer server = HttpServer.create(ANY_PORT, 0);
      server.createContext(
          "/",
          exchange -> {
            String[] words = exchange.getRequestURI().getPath().split("/", -1);
            int length = Integer.parseInt(words[2]);
            exchange.sendResponseHeaders(200, words[1].equals("fixed") ? length : 0);
            try (OutputStream out = exchange.getResponseBody()) {
              out.write(new byte[length]);
            }
            if (words[3].equals("stop")) {
              server.stop(0);
            }
            System.exit(0);
          });
      server.start();
      System.out.println(server.getAddress().getPort());
    }
  }
}

package io.pollux.httpserver;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.spi.HttpServerProvider;
import io.pollux.testing.LeakCheck;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What the suites share. Each runs against the JDK's server too, which shows that it tests the API.
 */
@ParameterizedClass
@ValueSource(
    strings = {
      "sun.net.httpserver.DefaultHttpServerProvider",
      "io.pollux.httpserver.PolluxServerProvider"
    })
abstract class Servers {
  static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  @RegisterExtension final LeakCheck leaks = new LeakCheck();
  @Parameter String providerName;

  HttpServerProvider provider() throws ReflectiveOperationException {
    return Class.forName(providerName)
        .asSubclass(HttpServerProvider.class)
        .getConstructor()
        .newInstance();
  }

  boolean isPollux() {
    return providerName.contains("pollux");
  }

  <S extends HttpServer> S stoppedLater(S server) {
    leaks.closeLater(() -> server.stop(0));
    return server;
  }

  HttpServer bound() throws Exception {
    return stoppedLater(provider().createHttpServer(ANY_PORT, 0));
  }

  HttpServer serving(HttpHandler handler) throws Exception {
    HttpServer server = bound();
    server.createContext("/", handler);
    server.start();
    return server;
  }

  Wire dial(HttpServer server) throws IOException {
    return leaks.closeLater(
        new Wire(new Socket(server.getAddress().getAddress(), server.getAddress().getPort())));
  }

  static void answer(HttpExchange exchange, Object text) throws IOException {
    byte[] bytes = text.toString().getBytes(UTF_8);
    exchange.sendResponseHeaders(200, bytes.length);
    try (OutputStream out = exchange.getResponseBody()) {
      out.write(bytes);
    }
  }
}

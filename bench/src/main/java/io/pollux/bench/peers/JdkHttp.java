package io.pollux.bench.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import io.pollux.bench.loads.HttpLoad;
import io.pollux.bench.loads.Load;
import java.net.InetSocketAddress;

/** A {@code com.sun.net.httpserver} program, for any provider. */
public final class JdkHttp {
  private JdkHttp() {}

  public static void main(String[] args) throws Exception {
    byte[] greeting = HttpLoad.GREETING.getBytes(UTF_8);
    InetSocketAddress address = Load.freeAddress();
    HttpServer server = HttpServer.create(address, 4096);

    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", "text/plain");
            exchange.sendResponseHeaders(200, greeting.length);
            exchange.getResponseBody().write(greeting);
          }
        });
    server.start();
    System.out.println("listening on " + address);
  }
}

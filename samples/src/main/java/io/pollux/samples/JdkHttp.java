package io.pollux.samples;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.pollux.samples.flags.ServerFlags;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** A program for the JDK's server. It runs on Pollux because the provider is on its class path. */
@Command(
    name = "jdk-http",
    description = "Serves /plaintext and /echo through com.sun.net.httpserver.")
final class JdkHttp implements Callable<Integer> {
  private static final byte[] GREETING = "Hello, World!".getBytes(UTF_8);
  private static final int DRAIN_SECONDS = 30;

  @Mixin ServerFlags flags = new ServerFlags();

  @Override
  public Integer call() throws Exception {
    System.setProperty("pollux.httpserver.loops", Integer.toString(flags.threads()));
    HttpServer server = HttpServer.create(flags.address(), 0);
    server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
    server.createContext("/plaintext", JdkHttp::greet);
    server.createContext("/echo", JdkHttp::echo);
    server.start();

    CountDownLatch stopped = new CountDownLatch(1);
    ServerFlags.announce(
        server.getAddress(),
        () -> {
          server.stop(DRAIN_SECONDS);
          stopped.countDown();
        });
    stopped.await();
    return 0;
  }

  private static void greet(HttpExchange exchange) throws IOException {
    try (exchange) {
      exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
      exchange.sendResponseHeaders(200, GREETING.length);
      exchange.getResponseBody().write(GREETING);
    }
  }

  /** It closes only after a whole upload, since a close says that the echo is complete. */
  private static void echo(HttpExchange exchange) throws IOException {
    exchange.sendResponseHeaders(200, 0);
    exchange.getRequestBody().transferTo(exchange.getResponseBody());
    exchange.close();
  }
}

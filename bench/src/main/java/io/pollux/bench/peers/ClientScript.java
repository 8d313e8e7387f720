package io.pollux.bench.peers;

import static java.util.Objects.requireNonNullElse;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** What each client under measurement does. */
final class ClientScript {
  static final int CONNECTIONS = 64;
  static final int REQUESTS_UNDER_WAY = 256;

  private ClientScript() {}

  static InetSocketAddress awaitBackend() throws IOException {
    try (ServerSocket control = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      System.out.println("listening on " + control.getLocalSocketAddress());
      try (Socket load = control.accept()) {
        return new InetSocketAddress(
            control.getInetAddress(), new DataInputStream(load.getInputStream()).readInt());
      }
    }
  }

  /**
   * Keeps the requests going for ever. A wrong reply or a failure ends the process, and so the run.
   */
  static void run(Function<String, CompletableFuture<String>> client) {
    for (int i = 0; i < REQUESTS_UNDER_WAY; i++) {
      repeat(client, "%063d".formatted(i));
    }
  }

  static void repeat(Function<String, CompletableFuture<String>> client, String line) {
    var _ =
        client
            .apply(line)
            .whenComplete(
                (reply, failure) -> {
                  if (!line.equals(reply)) {
                    System.err.println("a request failed: " + requireNonNullElse(failure, reply));
                    Runtime.getRuntime().halt(1);
                  }
                  repeat(client, line);
                });
  }
}

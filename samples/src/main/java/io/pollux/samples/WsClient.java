package io.pollux.samples;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pollux.core.ClientTls;
import io.pollux.core.Trust;
import io.pollux.http.HttpClient;
import io.pollux.http.Request;
import io.pollux.http.websocket.WebSocket;
import io.pollux.http.websocket.WebSocketHandler;
import io.pollux.http.websocket.WebSocketOptions;
import io.pollux.http.websocket.WebSockets;
import io.pollux.scheduler.Scheduler;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A WebSocket client for a terminal or a pipe. */
@Command(
    name = "ws-client",
    description = "Sends each line of input as a text message, and prints the messages that come.")
final class WsClient implements Callable<Integer>, WebSocketHandler {
  /** 1005 is a Close that gave no code. */
  private static final Set<Integer> GOOD_ENDS = Set.of(1000, 1001, 1005);

  /** A server sends nothing after it has seen our Close, so its last answers get a moment. */
  private static final Duration LINGER = Duration.ofMillis(500);

  @Parameters(paramLabel = "URL")
  String url = "";

  @Option(names = "--ca", paramLabel = "FILE", description = "Trust these certificates, in PEM.")
  @Nullable Path authorities;

  private final CompletableFuture<Integer> exit = new CompletableFuture<>();
  private final AtomicLong received = new AtomicLong();

  @Override
  public Integer call() throws Exception {
    try (Scheduler scheduler = Scheduler.builder().loops(1).start()) {
      HttpClient.Builder client = HttpClient.builder(scheduler);
      if (authorities != null) {
        client.tls(ClientTls.trusting(Trust.fromPem(authorities)));
      }
      WebSocketOptions options = WebSocketOptions.builder().compression(true).build();
      WebSocket socket =
          WebSockets.connect(client.build(), Request.get(url), options, _ -> this).get();
      Thread.ofVirtual().start(() -> sendInput(socket));
      return exit.get();
    }
  }

  private void sendInput(WebSocket socket) {
    BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try (socket) {
      for (String line = lines.readLine();
          line != null && socket.send(line);
          line = lines.readLine()) {
        if (!socket.isWritable()) {
          socket.flushed().get();
        }
      }
      for (long before = -1; before != received.get(); ) {
        before = received.get();
        Thread.sleep(LINGER);
      }
    } catch (IOException | InterruptedException | ExecutionException e) {
      exit.completeExceptionally(e);
    }
  }

  @Override
  public void onText(String text) {
    received.incrementAndGet();
    System.out.writeBytes((text + "\n").getBytes(UTF_8));
  }

  @Override
  public void onBinary(WebSocket socket, byte[] bytes) {
    onText("binary " + HexFormat.of().formatHex(bytes));
  }

  @Override
  public void onClose(WebSocket closed, int code, String reason) {
    if (GOOD_ENDS.contains(code)) {
      exit.complete(0);
    } else {
      exit.completeExceptionally(new IOException("the socket closed with " + code + " " + reason));
    }
  }
}

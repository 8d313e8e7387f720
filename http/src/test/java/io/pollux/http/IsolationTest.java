package io.pollux.http;

import static io.pollux.testing.Waits.get;
import static io.pollux.testing.Waits.next;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.http.websocket.WebSocket;
import io.pollux.http.websocket.WebSocketHandler;
import io.pollux.http.websocket.WebSockets;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A thread-local that a filter or a handler sets is seen by no other request or message. */
class IsolationTest extends Fixture {
  private static final int COUNT = 500;

  private final ThreadLocal<String> user = new InheritableThreadLocal<>();

  private String swapUser(String name) {
    String before = String.valueOf(user.get());
    user.set(name);
    return before;
  }

  private final HttpHandler swapping = request -> Response.text(swapUser(request.target()));

  @ParameterizedTest
  @ValueSource(strings = {"http", "h2c"})
  void concurrentRequests(String scheme) throws Exception {
    String url = url(serve(swapping)).replace("http", scheme);
    HttpClient client = client().build();

    List<CompletableFuture<Response>> replies =
        IntStream.range(0, COUNT).mapToObj(i -> client.send(Request.get(url + "/" + i))).toList();

    for (CompletableFuture<Response> reply : replies) {
      assertThat(get(reply).body().text()).isEqualTo("null");
    }
  }

  @Test
  void pipelinedRequests() throws Exception {
    Wire wire = open(swapping).send(head("GET /").repeat(COUNT));
    for (int i = 0; i < COUNT; i++) {
      wire.expect(200, "null");
    }
  }

  @Test
  void theMessagesOfAWebSocket() throws Exception {
    BlockingQueue<String> seen = new LinkedBlockingQueue<>();
    WebSocketHandler.Factory receiver = _ -> text -> seen.add(swapUser(text));
    HttpServer server = serve(WebSockets.handler(receiver));
    WebSocket socket =
        get(WebSockets.connect(client().build(), url(server).replace("http", "ws"), receiver));
    for (int i = 0; i < COUNT; i++) {
      socket.send("user " + i);
    }
    for (int i = 0; i < COUNT; i++) {
      assertThat(next(seen)).isEqualTo("null");
    }
  }
}

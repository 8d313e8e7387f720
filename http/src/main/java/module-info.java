import org.jspecify.annotations.NullMarked;

/**
 * An HTTP/1.1 and HTTP/2 server and client, with WebSocket. Start at {@link
 * io.pollux.http.HttpServer} or {@link io.pollux.http.HttpClient}.
 */
@NullMarked
module io.pollux.http {
  requires transitive io.pollux.scheduler;
  requires static jdk.jfr;
  requires static org.jspecify;

  exports io.pollux.http;
  exports io.pollux.http.websocket;
}

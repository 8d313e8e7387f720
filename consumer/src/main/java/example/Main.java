package example;

import io.pollux.http.HttpClient;
import io.pollux.http.HttpServer;
import io.pollux.http.Request;
import io.pollux.http.Response;
import java.net.InetSocketAddress;

/** Asks itself for a page, prints it, and ends with no call of {@code System.exit}. */
public final class Main {
  private Main() {}

  public static void main(String[] args) throws Exception {
    var address = new InetSocketAddress("127.0.0.1", 0);
    try (HttpServer server = HttpServer.serve(address, request -> Response.text(request.path()))) {
      Request request = Request.get("http://127.0.0.1:" + server.port() + "/served");
      System.out.println(HttpClient.create().send(request).get().body().text());
    }
  }
}

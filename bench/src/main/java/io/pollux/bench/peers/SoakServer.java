package io.pollux.bench.peers;

import io.pollux.bench.loads.HttpLoad;
import io.pollux.core.Identity;
import io.pollux.core.ServerTls;
import io.pollux.http.Body;
import io.pollux.http.HttpHandler;
import io.pollux.http.HttpServer;
import io.pollux.http.Response;
import io.pollux.http.Router;
import io.pollux.http.websocket.WebSockets;
import io.pollux.scheduler.Handlers;
import io.pollux.scheduler.Scheduler;
import io.pollux.web.Broadcaster;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;

/**
 * HTTP, HTTPS and a room of WebSockets on one loop, with the default limits. Arguments: the
 * second's port, and its files.
 */
public final class SoakServer {
  private SoakServer() {}

  public static void main(String[] args) throws IOException {
    Scheduler scheduler = Scheduler.builder().loops(1).handlers(Handlers.onLoop()).start();
    Body large = Body.of(new byte[8 << 20]);
    Broadcaster room = new Broadcaster();
    Router router =
        new Router()
            .get(
                "/",
                WebSockets.handler(
                    socket -> {
                      room.add(socket);
                      return room::send;
                    }))
            .get("/plaintext", _ -> Response.text(HttpLoad.GREETING))
            .get("/large", _ -> Response.of(200).withBody(large))
            .post(
                "/echo",
                HttpHandler.streaming(request -> Response.of(200).withBody(request.body())));
    InetAddress loopback = InetAddress.getLoopbackAddress();
    HttpServer.builder(scheduler)
        .tls(ServerTls.of(Identity.fromPem(Path.of(args[1]), Path.of(args[2]))))
        .serve(new InetSocketAddress(loopback, Integer.parseInt(args[0])), router);
    HttpServer plain =
        HttpServer.builder(scheduler).serve(new InetSocketAddress(loopback, 0), router);
    System.out.println("listening on " + plain.address());
  }
}

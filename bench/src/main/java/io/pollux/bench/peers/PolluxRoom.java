package io.pollux.bench.peers;

import io.pollux.http.HttpServer;
import io.pollux.http.websocket.WebSocketOptions;
import io.pollux.http.websocket.WebSockets;
import io.pollux.scheduler.Handlers;
import io.pollux.scheduler.Scheduler;
import io.pollux.web.Broadcaster;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;

/** Sends each WebSocket message to every socket, on one loop. */
public final class PolluxRoom {
  private PolluxRoom() {}

  public static void main(String[] args) throws Exception {
    Scheduler scheduler = Scheduler.builder().loops(1).handlers(Handlers.onLoop()).start();
    Broadcaster room = new Broadcaster();
    // The load answers no ping, and Netty's server sends none.
    WebSocketOptions options = WebSocketOptions.builder().keepAlive(Duration.ofHours(1)).build();
    HttpServer server =
        HttpServer.builder(scheduler)
            .serve(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                WebSockets.handler(
                    options,
                    socket -> {
                      room.add(socket);
                      return room::send;
                    }));
    System.out.println("listening on " + server.address());
    scheduler.awaitTermination();
  }
}

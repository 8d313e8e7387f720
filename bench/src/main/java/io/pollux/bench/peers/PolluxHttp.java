package io.pollux.bench.peers;

import io.pollux.bench.loads.HttpLoad;
import io.pollux.http.HttpServer;
import io.pollux.http.Response;
import io.pollux.scheduler.Handlers;
import io.pollux.scheduler.Scheduler;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** Answers every request with one body, which it keeps as its peers do. Argument: its length. */
public final class PolluxHttp {
  private PolluxHttp() {}

  public static void main(String[] args) throws IOException {
    int length = Integer.parseInt(args[0]);
    Response response =
        Response.text(
            length == HttpLoad.GREETING.length() ? HttpLoad.GREETING : "x".repeat(length));
    Scheduler scheduler = Scheduler.builder().loops(1).handlers(Handlers.onLoop()).start();
    HttpServer server =
        HttpServer.builder(scheduler)
            .serve(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), _ -> response);
    System.out.println("listening on " + server.address());
    server.termination().join();
  }
}

package io.pollux.trials;

import io.pollux.core.CloseReason;
import io.pollux.core.ConnectionOptions;
import io.pollux.core.Listener;
import io.pollux.core.ListenerOptions;
import io.pollux.http.Body;
import io.pollux.http.BodyFeed;
import io.pollux.http.HttpHandler;
import io.pollux.http.HttpServer;
import io.pollux.http.Reply;
import io.pollux.http.Response;
import io.pollux.http.Router;
import io.pollux.scheduler.Handlers;
import io.pollux.scheduler.Scheduler;
import io.pollux.web.Forms;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * A program with the default limits, and a route for each way in which a peer can make it hold
 * memory. It prints its HTTP port and a raw one, and on request how many connections the budget has
 * ended.
 */
final class SmallHeapServer {
  static final int BODY_BYTES = 512 * 1024;

  /** Or the kernel, and not the server, would hold what nobody reads. */
  static final ConnectionOptions SMALL_BUFFERS =
      ConnectionOptions.builder().sendBufferBytes(4096).receiveBufferBytes(4096).build();

  private SmallHeapServer() {}

  /** Takes the number of loops, and whether handlers run on them. */
  public static void main(String[] args) throws Exception {
    Scheduler scheduler =
        Scheduler.builder()
            .loops(Integer.parseInt(args[0]))
            .handlers(Boolean.parseBoolean(args[1]) ? Handlers.onLoop() : Handlers.virtualThreads())
            .start();
    ListenerOptions small = ListenerOptions.builder().connections(SMALL_BUFFERS).build();
    Router routes = routes(scheduler);
    HttpServer usual = HttpServer.builder(scheduler).serve(Trial.ANY_PORT, routes);
    HttpServer narrow = HttpServer.builder(scheduler).listener(small).serve(Trial.ANY_PORT, routes);
    Listener raw =
        scheduler
            .loops()
            .getFirst()
            .listen(
                Trial.ANY_PORT,
                small,
                connection ->
                    input -> {
                      input.skip(input.available());
                      connection.write(new byte[BODY_BYTES]);
                    });
    for (int port : List.of(usual.port(), narrow.port(), raw.port())) {
      System.out.println("listening on 127.0.0.1:" + port);
    }
    while (System.in.read() >= 0) {
      System.out.println(
          scheduler.loops().stream()
              .mapToLong(loop -> loop.stats().closes().get(CloseReason.MEMORY_BUDGET))
              .sum());
    }
  }

  private static Router routes(Scheduler scheduler) {
    Body shared = Body.of(new byte[16 * BODY_BYTES]);
    HttpHandler length = request -> Response.text("" + request.body().bytes().length);
    return new Router()
        .get("/small", _ -> Response.text("small"))
        .get("/whole", _ -> ok(Body.of(new byte[BODY_BYTES])))
        .get("/huge", _ -> ok(Body.of(new byte[16_000_000])))
        .get("/large", _ -> ok(Body.of(new byte[10_000_000])))
        .post("/form", Forms.handler((_, form) -> Response.text(form.next().text())))
        .get("/shared", _ -> ok(shared))
        .get(
            "/written",
            _ ->
                ok(
                    Body.writtenBy(
                        out -> {
                          for (int i = 0; i < 64; i++) {
                            out.write(new byte[BODY_BYTES / 64]);
                          }
                        })))
        .get("/fed", _ -> ok(Body.fedBy(feed -> feedForEver(feed, scheduler))))
        .put("/gathered", length)
        .put("/returned", request -> ok(request.body()))
        .put("/readWhole", HttpHandler.streaming(length))
        .put("/echoed", HttpHandler.streaming(request -> ok(request.body())))
        .put("/ignored", HttpHandler.streaming(_ -> Reply.later(new CompletableFuture<>())))
        .put(
            "/read",
            HttpHandler.streaming(
                request -> {
                  InputStream in = request.body().stream();
                  byte[] scratch = new byte[32 * 1024];
                  while (in.read(scratch) >= 0) {}
                  return Response.text("read");
                }));
  }

  private static Response ok(Body body) {
    return Response.of(200).withBody(body);
  }

  /** It never asks whether its reader keeps up. */
  private static void feedForEver(BodyFeed feed, Scheduler scheduler) {
    if (feed.offer(new byte[64 * 1024])) {
      var _ = scheduler.sleep(Duration.ofMillis(10)).thenRun(() -> feedForEver(feed, scheduler));
    }
  }
}

package io.pollux.samples;

import io.pollux.http.Headers;
import io.pollux.http.HttpException;
import io.pollux.http.HttpHandler;
import io.pollux.http.HttpServer;
import io.pollux.http.Reply;
import io.pollux.http.Request;
import io.pollux.http.Response;
import io.pollux.http.Router;
import io.pollux.scheduler.Scheduler;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** An HTTP server with a route for each kind of reply. */
@Command(
    name = "http",
    description = "Serves HTTP: /plaintext, /echo, /delay?ms=N, /files/... and /metrics.")
final class Http implements Callable<Integer> {
  private static final long DELAY_MILLIS_MAX = 60_000;

  @Mixin ServerFlags server = new ServerFlags();
  @Mixin ListenerFlags listening = new ListenerFlags();
  @Mixin HandlerFlags handlers = new HandlerFlags();

  @Option(
      names = "--root",
      paramLabel = "DIR",
      description = "The directory to serve under /files.")
  @Nullable Path root;

  @Override
  public Integer call() throws Exception {
    try (Scheduler scheduler =
        Scheduler.builder().loops(server.threads()).handlers(handlers.choice()).start()) {
      Metrics metrics = new Metrics(scheduler.loops());
      Router router =
          new Router()
              .get("/plaintext", _ -> Response.text("Hello, World!"))
              .any("/", HttpHandler.streaming(Http::echo))
              .any("/echo", HttpHandler.streaming(Http::echo))
              .get("/delay", request -> delay(request, scheduler))
              .get("/metrics", _ -> metrics.respond());
      if (root != null) {
        router.files("/files", root);
      }

      HttpServer http =
          HttpServer.builder(scheduler)
              .listener(listening.options())
              .serve(server.listenAddress(), router);
      metrics.add(http::stats);
      ServerFlags.serve(scheduler, http.address());
    }
    return 0;
  }

  /** The type is fixed, or any site could have a browser show its own page as this server's. */
  private static Response echo(Request request) {
    return Response.of(200)
        .withHeaders(
            Headers.of(
                "Content-Type", "application/octet-stream", "X-Content-Type-Options", "nosniff"))
        .withBody(request.body());
  }

  private static Reply delay(Request request, Scheduler scheduler) {
    String millis = request.query("ms");
    if (millis == null
        || !millis.matches("\\d{1,9}")
        || Long.parseLong(millis) > DELAY_MILLIS_MAX) {
      throw new HttpException(400, "ms must be a number from 0 to " + DELAY_MILLIS_MAX);
    }
    return Reply.later(
        scheduler
            .sleep(Duration.ofMillis(Long.parseLong(millis)))
            .thenApply(_ -> Response.text("waited " + millis + " ms")));
  }
}

package io.pollux.samples;

import io.pollux.http.Backends;
import io.pollux.http.HttpClient;
import io.pollux.http.HttpServer;
import io.pollux.scheduler.Handlers;
import io.pollux.scheduler.Scheduler;
import io.pollux.web.ReverseProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * A reverse proxy. Bodies pass as streams, so the slower side sets the pace and nothing piles up.
 */
@Command(name = "http-proxy", description = "Balances HTTP requests over backends.")
final class HttpProxy implements Callable<Integer> {
  private static final int CONNECTIONS_PER_BACKEND = 1024;

  @Mixin ServerFlags server = new ServerFlags();
  @Mixin ListenerFlags listening = new ListenerFlags();

  @Option(
      names = "--to",
      required = true,
      split = ",",
      paramLabel = "URL",
      description = "The backends: http://, https://, or h2c:// for HTTP/2 in the clear.")
  List<String> urls = new ArrayList<>();

  @Override
  public Integer call() throws Exception {
    try (Scheduler scheduler =
        Scheduler.builder().loops(server.threads()).handlers(Handlers.onLoop()).start()) {
      Backends backends =
          HttpClient.builder(scheduler)
              .http2(true)
              .maxConnections(CONNECTIONS_PER_BACKEND)
              .requestTimeout(Duration.ofMinutes(1))
              .backends(urls);

      HttpServer proxy =
          HttpServer.builder(scheduler)
              .http2(true)
              .listener(listening.options())
              .serve(server.listenAddress(), ReverseProxy.to(backends));
      ServerFlags.serve(scheduler, proxy.address());
    }
    return 0;
  }
}

package io.pollux.samples;

import io.pollux.http.Backends;
import io.pollux.http.HttpClient;
import io.pollux.http.HttpServer;
import io.pollux.samples.flags.ListenerFlags;
import io.pollux.samples.flags.ServerFlags;
import io.pollux.scheduler.Handlers;
import io.pollux.scheduler.Scheduler;
import io.pollux.web.ReverseProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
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

  @Option(
      names = "--weights",
      split = ",",
      paramLabel = "N",
      description = "Each backend's share of the requests. Default: 1 each.")
  List<Integer> weights = new ArrayList<>();

  @Option(
      names = "--balance",
      paramLabel = "WAY",
      description = "least-load (the default), round-robin, or hash:HEADER.")
  String balance = "least-load";

  @Option(
      names = "--health",
      paramLabel = "PATH",
      description = "Ask each backend for this once a second.")
  @Nullable String healthPath;

  @Override
  public Integer call() throws Exception {
    try (Scheduler scheduler =
        Scheduler.builder().loops(server.threads()).handlers(Handlers.onLoop()).start()) {
      Backends backends =
          HttpClient.builder(scheduler)
              .maxConnections(CONNECTIONS_PER_BACKEND)
              .requestTimeout(Duration.ofMinutes(1))
              .backends(List.of())
              .retry(2);
      configure(backends);

      HttpServer proxy =
          HttpServer.builder(scheduler)
              .listener(listening.options())
              .serve(server.listenAddress(), ReverseProxy.to(backends));
      ServerFlags.serve(scheduler, proxy.address());
    }
    return 0;
  }

  private void configure(Backends backends) {
    if (!weights.isEmpty() && weights.size() != urls.size()) {
      throw new IllegalArgumentException("--weights needs one number for each of --to's backends");
    }
    for (int i = 0; i < urls.size(); i++) {
      backends.add(urls.get(i), weights.isEmpty() ? 1 : weights.get(i));
    }
    if (balance.equals("round-robin")) {
      backends.byRoundRobin();
    } else if (balance.matches("hash:.+")) {
      String header = balance.substring("hash:".length());
      backends.byHashOf(request -> request.headers().first(header));
    } else if (!balance.equals("least-load")) {
      throw new IllegalArgumentException(
          "--balance is least-load, round-robin or hash:HEADER, not " + balance);
    }
    if (healthPath != null) {
      backends.checkEvery(Duration.ofSeconds(1), healthPath);
    }
  }
}

package io.pollux.bench;

import io.pollux.bench.loads.BackendLoad;
import io.pollux.bench.loads.HttpLoad;
import io.pollux.bench.loads.Load;
import io.pollux.bench.loads.RelayLoad;
import io.pollux.bench.peers.HttpClients;
import io.pollux.bench.peers.NettyHttp;
import io.pollux.core.ConnectionOptions;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;

/** What is measured of HTTP, and against whom. */
final class HttpScenarios {
  private static final int CONNECTIONS = 256;
  private static final HttpLoad REQUESTS =
      new HttpLoad(ConnectionOptions.defaults(), CONNECTIONS, 1);

  private HttpScenarios() {}

  static List<Scenario> all(TestCertificate files) throws IOException {
    String certificate = files.certificate().toString();
    String key = files.key().toString();
    List<Contender> servers =
        List.of(
            Contender.sample("Pollux, handlers on the loop", "http", "--handlers", "loop"),
            Contender.sample("Pollux, virtual threads", "http", "--handlers", "virtual"),
            Contender.peer("Netty epoll", NettyHttp.class, "epoll"),
            Contender.peer("Netty io_uring", NettyHttp.class, "io_uring"),
            Contender.nginx(
                "", "default_type text/plain; return 200 \"" + HttpLoad.GREETING + "\";"));
    List<Contender> secure =
        List.of(
            Contender.sample("Pollux", "http", "--tls-cert", certificate, "--tls-key", key),
            Contender.peer("Netty, JDK's TLS", NettyHttp.class, "epoll", certificate, key));
    List<Contender> clients =
        List.of(
            Contender.peer("Pollux", HttpClients.class, "pollux"),
            // On one core, the JDK would otherwise start a thread for each of the client's futures.
            Contender.peer("JDK HttpClient", HttpClients.class, "jdk")
                .withJvmFlag("-Djava.util.concurrent.ForkJoinPool.common.parallelism=2"));
    return List.of(
        new Scenario(
            "http-plain", "GET of 13 B on 256 connections", new Comparison(servers, REQUESTS)),
        new Scenario(
            "http-pipelined",
            "16 GETs in a row, counted as one reply, on 256 connections",
            new Comparison(servers, new HttpLoad(ConnectionOptions.defaults(), CONNECTIONS, 16))),
        new Scenario(
            "http-tls",
            "GET of 13 B on 256 connections, TLS 1.3 with AES-128-GCM",
            new Comparison(
                secure, new HttpLoad(ConnectionOptions.of(files.client()), CONNECTIONS, 1))),
        new Scenario(
            "http-proxy",
            "GET of 13 B through a reverse proxy, on 256 connections",
            HttpScenarios::proxy),
        new Scenario(
            "http-client",
            "a client with 64 GETs of 13 B under way",
            new Comparison(clients, new BackendLoad(HttpLoad::answer))));
  }

  /** Each proxy has a backend of its own, which stands still with its load. */
  private static void proxy(int rounds, Duration turn) throws Exception {
    InetSocketAddress ours = Load.freeAddress();
    InetSocketAddress theirs = Load.freeAddress();
    List<Contender> proxies =
        List.of(
            Contender.sample("Pollux", "http-proxy", "--to", "http://127.0.0.1:" + ours.getPort()),
            Contender.nginx(
                "upstream backend { server 127.0.0.1:%d; keepalive 1024; keepalive_requests 1000000000; }"
                    .formatted(theirs.getPort()),
                """
                proxy_pass http://backend; proxy_http_version 1.1; proxy_set_header Connection "";
                proxy_set_header Via "1.1 nginx"; proxy_set_header X-Forwarded-For $remote_addr;
                """));
    new Comparison(proxies, i -> new RelayLoad(i == 0 ? ours : theirs, HttpLoad::answer, REQUESTS))
        .print(rounds, turn);
  }
}

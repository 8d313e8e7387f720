package io.pollux.bench;

import io.pollux.bench.loads.EchoLoad;
import io.pollux.bench.peers.NettyEcho;
import io.pollux.bench.peers.VirtualThreadEcho;
import io.pollux.core.ConnectionOptions;
import java.util.List;

/** What is measured, and against whom. The first contender of each list is the one compared. */
final class Scenarios {
  private static final int CONNECTIONS = 256;
  private static final int IDLE_CONNECTIONS = 10_000;

  private Scenarios() {}

  static List<Scenario> all() {
    List<Contender> echo =
        List.of(
            Contender.sample("Pollux", "echo"),
            Contender.sample("Pollux, plain calls", "echo").withJvmFlag("-Dpollux.io=plain"),
            Contender.peer("Netty epoll", NettyEcho.class, "epoll"),
            Contender.peer("Netty io_uring", NettyEcho.class, "io_uring"),
            Contender.peer("JDK virtual threads", VirtualThreadEcho.class));
    ConnectionOptions tcp = ConnectionOptions.defaults();
    return List.of(
        new Scenario(
            "echo-small",
            "64 B echoes on 256 connections",
            new Comparison(echo, new EchoLoad(tcp, CONNECTIONS, 64))),
        new Scenario(
            "echo-large",
            "16 KiB echoes on 256 connections",
            new Comparison(echo, new EchoLoad(tcp, CONNECTIONS, 16 * 1024))),
        new Scenario(
            "idle",
            "10,000 connections that have each had one echo",
            new IdleCost(echo, tcp, IDLE_CONNECTIONS)));
  }
}

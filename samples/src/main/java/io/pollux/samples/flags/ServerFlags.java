package io.pollux.samples.flags;

import io.pollux.core.InheritedSocket;
import io.pollux.core.LoopGroup;
import io.pollux.core.LoopOptions;
import io.pollux.scheduler.Scheduler;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.List;
import picocli.CommandLine.Option;

/** The flags that every sample server takes, and the life that they all lead. */
public final class ServerFlags {
  @Option(names = "--host", description = "Address to listen on (default: ${DEFAULT-VALUE}).")
  String host = "127.0.0.1";

  @Option(names = "--port", description = "Port; 0 picks a free one (default: ${DEFAULT-VALUE}).")
  int port = 7000;

  @Option(names = "--threads", description = "Number of loops (default: one per processor).")
  int threads = Runtime.getRuntime().availableProcessors();

  /** A socket that systemd has passed goes before the flags. */
  public SocketAddress listenAddress() {
    List<InheritedSocket> inherited = InheritedSocket.fromSystemd();
    return inherited.isEmpty() ? address() : inherited.getFirst();
  }

  public InetSocketAddress address() {
    return new InetSocketAddress(host, port);
  }

  public LoopGroup startLoops() {
    return startLoops(LoopOptions.defaults());
  }

  public LoopGroup startLoops(LoopOptions options) {
    return LoopGroup.start(threads(), options);
  }

  public int threads() {
    if (threads < 1) {
      throw new IllegalArgumentException("--threads must be at least 1, not " + threads);
    }
    return threads;
  }

  /** Announces the address, and returns when SIGTERM or Ctrl-C has drained the loops. */
  public static void serve(LoopGroup loops, SocketAddress bound) throws InterruptedException {
    announce(bound, loops::close);
    loops.awaitTermination();
  }

  public static void serve(Scheduler scheduler, SocketAddress bound) throws InterruptedException {
    announce(bound, scheduler::close);
    scheduler.awaitTermination();
  }

  public static void announce(SocketAddress bound, Runnable drain) {
    Runtime.getRuntime().addShutdownHook(new Thread(drain));
    System.out.println("listening on " + describe(bound));
  }

  private static String describe(SocketAddress address) {
    if (!(address instanceof InetSocketAddress inet)) {
      return address.toString();
    }
    String ip = inet.getAddress().getHostAddress();
    return (ip.contains(":") ? "[" + ip + "]" : ip) + ":" + inet.getPort();
  }
}

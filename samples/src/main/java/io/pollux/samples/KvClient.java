package io.pollux.samples;

import io.pollux.scheduler.Pollux;
import io.pollux.scheduler.Scheduler;
import io.pollux.scheduler.TargetBuilder;
import io.pollux.scheduler.TargetGroup;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Sends one command to whichever of several servers can take it. */
@Command(name = "kv-client", description = "Sends a Redis command through a group of targets.")
final class KvClient implements Callable<Integer> {
  private static final Set<String> IDEMPOTENT = Set.of("PING", "ECHO", "GET");

  @Option(
      names = "--to",
      required = true,
      split = ",",
      paramLabel = "HOST:PORT",
      description = "The servers.")
  List<InetSocketAddress> servers = List.of();

  @Parameters(arity = "1..*", paramLabel = "COMMAND", description = "Its name and its arguments.")
  List<String> words = List.of();

  @Override
  public Integer call() throws Exception {
    boolean idempotent = IDEMPOTENT.contains(words.getFirst().toUpperCase(Locale.ROOT));
    Scheduler scheduler = Pollux.scheduler();
    TargetBuilder<Resp, Resp> client =
        scheduler.client(RespCodec.PROTOCOL.idempotentIf(_ -> idempotent));
    TargetGroup<Resp, Resp> group = scheduler.group(servers.stream().map(client::target).toList());
    Resp reply = group.request(Resp.command(words)).get();
    if (reply instanceof Resp.Failure(String text)) {
      throw new IOException(text);
    }
    print(reply);
    return 0;
  }

  private static void print(Resp reply) {
    switch (reply) {
      case Resp.Status(String text) -> System.out.println(text);
      case Resp.Failure(String text) -> System.out.println("(error) " + text);
      case Resp.Count(long value) -> System.out.println(value);
      case Resp.Nil() -> System.out.println("(nil)");
      case Resp.Array(List<Resp> items) -> items.forEach(KvClient::print);
      case Resp.Bulk(byte[] bytes) -> {
        System.out.writeBytes(bytes);
        System.out.println();
      }
    }
  }
}

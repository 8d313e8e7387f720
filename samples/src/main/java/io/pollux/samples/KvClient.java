package io.pollux.samples;

import io.pollux.scheduler.Pollux;
import io.pollux.scheduler.Protocol;
import io.pollux.scheduler.Scheduler;
import io.pollux.scheduler.TargetGroup;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Sends one command to whichever of several servers can take it, or keeps a subscription to one.
 */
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
    String name = words.getFirst().toUpperCase(Locale.ROOT);
    if (name.equals("SUBSCRIBE")) {
      return subscribe(words.subList(1, words.size()));
    }
    Resp reply =
        groupOf(RespCodec.PROTOCOL.idempotentIf(_ -> IDEMPOTENT.contains(name)))
            .request(Resp.command(words))
            .get();
    print(orThrow(reply));
    return 0;
  }

  /** Prints each message until it is ended. A server that restarts is subscribed to again. */
  private int subscribe(List<String> channels) throws Exception {
    if (channels.isEmpty()) {
      throw new IllegalArgumentException("SUBSCRIBE needs a channel");
    }
    groupOf(RespCodec.PROTOCOL.pushIf(KvClient::isMessage))
        .subscription()
        .setup(
            connection -> {
              for (String channel : channels) {
                orThrow(connection.request(Resp.command(List.of("SUBSCRIBE", channel))).get());
                System.err.println("subscribed to " + channel);
              }
            })
        .onLoss(cause -> System.err.println("no connection: " + cause.getMessage()))
        .heartbeat(Resp.command(List.of("PING")), Duration.ofSeconds(15))
        .backOff(Duration.ofMillis(100), Duration.ofSeconds(2))
        .start(message -> print(((Resp.Array) message).items().getLast()))
        .termination()
        .get();
    return 0;
  }

  private static boolean isMessage(Resp value) {
    return value instanceof Resp.Array(List<Resp> items)
        && items.size() == 3
        && items.getFirst() instanceof Resp.Bulk kind
        && kind.key().equals("message");
  }

  private TargetGroup<Resp, Resp> groupOf(Protocol<Resp, Resp> protocol) {

    Scheduler scheduler = Pollux.scheduler();
    return scheduler.group(servers.stream().map(scheduler.client(protocol)::target).toList());
  }

  private static Resp orThrow(Resp reply) throws IOException {
    if (reply instanceof Resp.Failure(String text)) {
      throw new IOException(text);
    }
    return reply;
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

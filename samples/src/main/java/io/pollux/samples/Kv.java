package io.pollux.samples;

import io.pollux.samples.flags.HandlerFlags;
import io.pollux.samples.flags.ServerFlags;
import io.pollux.scheduler.Scheduler;
import io.pollux.scheduler.Service;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** A store in memory that Redis's clients can use. */
@Command(name = "kv", description = "Serves PING, ECHO, GET, SET and DEL in Redis's protocol.")
final class Kv implements Callable<Integer> {
  private static final Resp PONG = new Resp.Status("PONG");

  private final Map<String, Resp> store = new ConcurrentHashMap<>();

  @Mixin ServerFlags server = new ServerFlags();
  @Mixin HandlerFlags handlers = new HandlerFlags();

  @Override
  public Integer call() throws Exception {
    try (Scheduler scheduler =
        Scheduler.builder().loops(server.threads()).handlers(handlers.choice()).start()) {
      Service service =
          scheduler
              .service(RespCodec.PROTOCOL)
              .errorReply(cause -> new Resp.Failure("ERR " + cause.getMessage()))
              .serve(server.address(), (command, _) -> answer(command));
      ServerFlags.serve(scheduler, service.address());
    }
    return 0;
  }

  private @Nullable Resp answer(Resp command) {
    if (!(command instanceof Resp.Array(List<Resp> words)) || !areAllBulk(words)) {
      return new Resp.Failure("ERR a command must be an array of bulk strings");
    }
    if (words.isEmpty()) {
      return null; // an empty line, which Redis does not answer either
    }
    String name = key(words.getFirst()).toUpperCase(Locale.ROOT);
    int arguments = words.size() - 1;
    return switch (name) {
      case "PING" -> arguments == 0 ? PONG : arguments == 1 ? words.get(1) : wrongCount(name);
      case "ECHO" -> arguments == 1 ? words.get(1) : wrongCount(name);
      case "GET" ->
          arguments == 1 ? store.getOrDefault(key(words.get(1)), Resp.NIL) : wrongCount(name);
      case "SET" -> arguments == 2 ? set(words.get(1), words.get(2)) : wrongCount(name);
      case "DEL" -> arguments > 0 ? delete(words.subList(1, words.size())) : wrongCount(name);
      default -> new Resp.Failure("ERR unknown command '%.64s'".formatted(name));
    };
  }

  private Resp set(Resp key, Resp value) {
    store.put(key(key), value);
    return Resp.OK;
  }

  private Resp delete(List<Resp> keys) {
    return new Resp.Count(keys.stream().filter(key -> store.remove(key(key)) != null).count());
  }

  private static boolean areAllBulk(List<Resp> words) {
    for (Resp word : words) {
      if (!(word instanceof Resp.Bulk)) {
        return false;
      }
    }
    return true;
  }

  private static String key(Resp word) {
    return ((Resp.Bulk) word).key();
  }

  private static Resp wrongCount(String name) {
    return new Resp.Failure("ERR wrong number of arguments for '" + name + "'");
  }
}

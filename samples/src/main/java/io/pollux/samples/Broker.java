package io.pollux.samples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.pollux.core.Payload;
import io.pollux.samples.flags.ServerFlags;
import io.pollux.scheduler.Peer;
import io.pollux.scheduler.Protocol;
import io.pollux.scheduler.Protocols;
import io.pollux.scheduler.Scheduler;
import io.pollux.scheduler.Service;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/**
 * Calls and topics on one connection. A frame is an id, a length and text. Handlers block, so
 * replies overtake one another.
 */
@Command(name = "broker", description = "Serves SLEEP MILLIS, SUB TOPIC and PUB TOPIC TEXT.")
final class Broker implements Callable<Integer> {
  private static final Protocol<byte[], byte[]> FRAMES =
      Protocols.withIds(Protocols.lengthPrefixed(64 * 1024));
  private static final int FLUSH_SECONDS_MAX = 2;

  private final Map<String, Set<Peer<byte[]>>> topics = new ConcurrentHashMap<>();

  @Mixin ServerFlags server = new ServerFlags();

  @Override
  public Integer call() throws Exception {
    try (Scheduler scheduler = Scheduler.builder().loops(server.threads()).start()) {
      Service service =
          scheduler
              .service(FRAMES)
              .idleTimeout(Duration.ofHours(1)) // a subscriber may have nothing to say or hear
              .errorReply(cause -> ("ERR " + cause.getMessage()).getBytes(UTF_8))
              .serve(
                  server.address(),
                  (frame, session) ->
                      answer(new String(frame, UTF_8), session.peer()).getBytes(UTF_8));
      ServerFlags.serve(scheduler, service.address());
    }
    return 0;
  }

  private String answer(String call, Peer<byte[]> peer) throws InterruptedException {
    String[] words = call.split(" ", 3);
    return switch (words[0]) {
      case "SLEEP" -> words.length == 2 ? sleep(words[1]) : "ERR use SLEEP MILLIS";
      case "SUB" -> words.length == 2 ? subscribe(words[1], peer) : "ERR use SUB TOPIC";
      case "PUB" -> words.length == 3 ? publish(words[1], words[2]) : "ERR use PUB TOPIC TEXT";
      default -> "ERR a call is SLEEP, SUB or PUB";
    };
  }

  private static String sleep(String millis) throws InterruptedException {
    if (!millis.matches("\\d{1,4}")) {
      return "ERR sleep for 0 to 9999 ms";
    }
    Thread.sleep(Integer.parseInt(millis));
    return "OK";
  }

  private String subscribe(String topic, Peer<byte[]> peer) {
    topics.compute(
        topic,
        (_, known) -> {
          Set<Peer<byte[]>> peers = known == null ? ConcurrentHashMap.newKeySet() : known;
          peers.add(peer);
          return peers;
        });
    var _ = peer.closed().thenRun(() -> unsubscribe(topic, peer));
    return "OK";
  }

  private void unsubscribe(String topic, Peer<byte[]> peer) {
    topics.computeIfPresent(
        topic, (_, peers) -> peers.remove(peer) && peers.isEmpty() ? null : peers);
  }

  /** Answers with the number of subscribers that it went to. They all share one copy. */
  private String publish(String topic, String text) throws InterruptedException {
    Payload message = FRAMES.encodePush((topic + " " + text).getBytes(UTF_8));
    int reached = 0;
    for (Peer<byte[]> peer : topics.getOrDefault(topic, Set.of())) {
      if ((peer.isWritable() || catchesUp(peer)) && peer.pushEncoded(message)) {
        reached++;
      }
    }
    return "OK " + reached;
  }

  /** A slow subscriber slows the publisher down, and one that has stopped reading is dropped. */
  private static boolean catchesUp(Peer<?> peer) throws InterruptedException {
    try {
      peer.flushed().get(FLUSH_SECONDS_MAX, SECONDS);
      return true;
    } catch (TimeoutException | ExecutionException _) {
      peer.abort();
      return false;
    }
  }
}

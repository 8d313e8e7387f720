package io.pollux.bench.loads;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.pollux.core.ConnectionOptions;
import io.pollux.core.EventLoop;
import java.net.InetSocketAddress;

/**
 * Redis's commands. Each connection has a key, and sends SET, GET or both, {@code depth} times
 * over.
 */
public record RespLoad(int connections, int depth, boolean gets, boolean sets) implements Load {
  @Override
  public void start(EventLoop loop, InetSocketAddress server, Tally tally) {
    for (int i = 0; i < connections; i++) {
      String key = "$8\r\nkey:%04d\r\n".formatted(i);
      String value = "$64\r\n%064d\r\n".formatted(i);
      String set = "*3\r\n$3\r\nSET\r\n" + key + value;
      String get = "*2\r\n$3\r\nGET\r\n" + key;
      converse(loop, server, tally, set, "+OK\r\n", 1);
      tally.awaitReady(loop);
      converse(
          loop,
          server,
          tally,
          ((sets ? set : "") + (gets ? get : "")).repeat(depth),
          ((sets ? "+OK\r\n" : "") + (gets ? value : "")).repeat(depth),
          Long.MAX_VALUE);
    }
  }

  private static void converse(
      EventLoop loop,
      InetSocketAddress server,
      Tally tally,
      String request,
      String reply,
      long times) {
    Dialogue.start(
        loop,
        server,
        ConnectionOptions.defaults(),
        new Dialogue.Script(
            request.getBytes(US_ASCII), Expectation.exactly(reply.getBytes(US_ASCII)), times),
        tally);
  }
}

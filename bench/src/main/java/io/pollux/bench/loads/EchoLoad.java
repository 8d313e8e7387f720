package io.pollux.bench.loads;

import io.pollux.core.ConnectionOptions;
import io.pollux.core.EventLoop;
import java.net.InetSocketAddress;
import java.util.Random;

/** Connections that each keep one message of their own in flight. */
public record EchoLoad(ConnectionOptions options, int connections, int messageBytes)
    implements Load {

  /** A cold JVM on one core can take over ten seconds for hundreds of TLS handshakes at once. */
  private static final int WAVE = 32;

  @Override
  public void start(EventLoop loop, InetSocketAddress server, Tally tally) {
    start(loop, server, tally, Long.MAX_VALUE);
  }

  /** Has one echo on each connection, and leaves them open. */
  public void startOnce(EventLoop loop, InetSocketAddress server, Tally tally) {
    start(loop, server, tally, 1);
  }

  private void start(EventLoop loop, InetSocketAddress server, Tally tally, long times) {
    for (int i = 0; i < connections; i++) {
      byte[] message = new byte[messageBytes];
      new Random(i).nextBytes(message);
      Dialogue.start(loop, server, options, new Dialogue.Script(message, message, times), tally);
      if (i % WAVE == WAVE - 1 || i == connections - 1) {
        tally.awaitReady(loop);
      }
    }
  }
}

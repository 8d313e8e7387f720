package io.pollux.bench.loads;

import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.ConnectionOptions;
import io.pollux.core.EventLoop;
import java.net.InetSocketAddress;
import java.util.Random;

/** Connections that each keep one message of their own in flight. */
public record EchoLoad(ConnectionOptions options, int connections, int messageBytes)
    implements Load {

  @Override
  public void start(EventLoop loop, InetSocketAddress server, Tally tally) {
    start(loop, server, tally, Long.MAX_VALUE);
  }

  /** One process could not have so many connections open for each of several contenders. */
  @Override
  public boolean canPause() {
    return connections <= 1000;
  }

  /** Has one echo on each connection, and leaves them open. */
  public void startOnce(EventLoop loop, InetSocketAddress server, Tally tally) {
    start(loop, server, tally, 1);
  }

  private void start(EventLoop loop, InetSocketAddress server, Tally tally, long times) {
    Dialogue.startAll(
        loop,
        server,
        options,
        connections,
        i -> {
          byte[] message = new byte[messageBytes];
          new Random(i).nextBytes(message);
          return new Dialogue.Script(message, Expectation.exactly(message), times);
        },
        tally);
  }

  /** A backend for tunnels and clients. */
  public static ConnectionHandler answer(Connection connection) {
    return input -> connection.write(input);
  }
}

package io.pollux.bench.loads;

import io.pollux.core.CloseReason;
import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.ConnectionOptions;
import io.pollux.core.EventLoop;
import io.pollux.core.Input;
import java.io.IOException;
import java.net.SocketAddress;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** One connection's part in a load: a request, the reply it must get, and again. */
final class Dialogue implements ConnectionHandler {
  /** A cold JVM on one core can take over ten seconds for hundreds of TLS handshakes at once. */
  private static final int WAVE = 32;

  private final Connection connection;
  private final Script script;
  private final Tally tally;

  private long sentNanos;
  private long done;

  /** What to send, what to expect, and how many times. */
  @SuppressWarnings("ArrayRecordComponent") // never changed or compared
  record Script(byte[] request, Expectation reply, long times) {}

  private Dialogue(Connection connection, Script script, Tally tally) {
    this.connection = connection;
    this.script = script;
    this.tally = tally;

    send();
  }

  static void start(
      EventLoop loop, SocketAddress server, ConnectionOptions options, Script script, Tally tally) {
    tally.expect();
    var _ =
        loop.connect(server, options, connection -> new Dialogue(connection, script, tally))
            .whenComplete((_, failure) -> tally.fail(failure));
  }

  /** Returns once each of the connections has had its first reply. */
  static void startAll(
      EventLoop loop,
      SocketAddress server,
      ConnectionOptions options,
      int connections,
      IntFunction<Script> scripts,
      Tally tally) {
    for (int i = 0; i < connections; i++) {
      start(loop, server, options, scripts.apply(i), tally);
      if (i % WAVE == WAVE - 1 || i == connections - 1) {
        tally.awaitReady(loop);
      }
    }
  }

  private void send() {
    sentNanos = System.nanoTime();
    connection.write(script.request);
  }

  @Override
  public void onData(Input input) throws IOException {
    if (script.reply.take(input)) {
      tally.reply(System.nanoTime() - sentNanos);
      if (++done == 1) {
        tally.ready();
      }
      if (done < script.times) {
        send();
      }
    }
  }

  /** A reset leaves no socket waiting in TIME_WAIT, which would use up the ports. */
  @Override
  public void onShutdown(Connection closing) {
    closing.abort();
  }

  @Override
  public void onClose(Connection closed, CloseReason reason, @Nullable Throwable cause) {
    tally.fail(new IOException(closed + " ended: " + reason, cause));
  }
}

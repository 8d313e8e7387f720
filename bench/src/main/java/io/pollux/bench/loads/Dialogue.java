package io.pollux.bench.loads;

import io.pollux.core.CloseReason;
import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.ConnectionOptions;
import io.pollux.core.EventLoop;
import io.pollux.core.Input;
import java.io.IOException;
import java.net.SocketAddress;
import java.util.ArrayList;
import java.util.List;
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
    sendIfDue();
  }

  /**
   * Returns once each of the connections has had its first reply. Only then do they go on, or each
   * wave would wait behind the traffic of all those before it.
   */
  static List<Dialogue> startAll(
      EventLoop loop,
      SocketAddress server,
      ConnectionOptions options,
      int connections,
      IntFunction<Script> scripts,
      Tally tally) {
    List<Dialogue> all = new ArrayList<>();
    for (int i = 0; i < connections; i++) {
      Script script = scripts.apply(i);
      tally.expect();
      var _ =
          loop.connect(
                  server,
                  options,
                  connection -> {
                    all.add(new Dialogue(connection, script, tally));
                    return all.getLast();
                  })
              .whenComplete((_, failure) -> tally.fail(failure));
      if (i % WAVE == WAVE - 1 || i == connections - 1) {
        tally.awaitReady(loop);
      }
    }
    all.forEach(Dialogue::sendIfDue);
    return all;
  }

  /** Ends the connection, which is then no failure. */
  void leave() {
    connection.setHandler(_ -> {});
    connection.abort();
  }

  private void sendIfDue() {
    if (done < script.times) {
      sentNanos = System.nanoTime();
      connection.write(script.request);
    }
  }

  @Override
  public void onData(Input input) throws IOException {
    if (script.reply.take(input)) {
      tally.reply(System.nanoTime() - sentNanos);
      if (++done == 1) {
        tally.ready();
      } else {
        sendIfDue();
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

package io.pollux.http.internal.h1;

import io.pollux.core.ClientTls;
import io.pollux.core.CloseReason;
import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.EventLoop;
import io.pollux.core.HandlerFactory;
import io.pollux.core.Input;
import io.pollux.core.Timer;
import io.pollux.core.internal.control.Alpn;
import io.pollux.core.internal.control.ConnectionControl;
import io.pollux.http.internal.BadMessage;
import io.pollux.http.internal.stream.ClientConnection;
import io.pollux.scheduler.internal.pool.PooledConnection;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Has a proxy connect a new connection to its origin, and starts any TLS inside that. */
final class Tunnel implements ConnectionHandler {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  private final Http1ClientConnection owner;
  private final PooledConnection<ClientConnection> pooled;
  private final ProxyHop hop;
  private final @Nullable Alpn alpn;
  private final Runnable then;
  private final Timer deadline;
  private final Dialogue dialogue;

  /** What one kind of proxy is asked, and answers. */
  interface Dialogue {
    void begin();

    /** Returns whether the tunnel stands. */
    boolean read(Input input) throws IOException;
  }

  private Tunnel(Http1ClientConnection owner, ProxyHop hop, @Nullable Alpn alpn, Runnable then) {
    this.owner = owner;
    this.hop = hop;
    this.alpn = alpn;
    this.then = then;
    pooled = owner.pooled;
    dialogue =
        hop.proxy().kind().isSocks()
            ? new SocksDialogue(pooled, hop)
            : new ConnectDialogue(owner, hop);
    deadline =
        pooled.context.loop.schedule(
            TIMEOUT,
            () ->
                owner.pooled.fail(
                    new SocketTimeoutException("the proxy did not answer CONNECT in 10 seconds")));
  }

  static void open(Http1ClientConnection owner, ProxyHop hop, @Nullable Alpn alpn, Runnable then) {
    Tunnel tunnel = new Tunnel(owner, hop, alpn, then);
    owner.pooled.connection().setHandler(tunnel);
    tunnel.dialogue.begin();
  }

  @Override
  public void onData(Input input) {
    try {
      if (dialogue.read(input)) {
        onConnected(pooled.connection());
      }
    } catch (IOException | RuntimeException refused) {
      pooled.fail(refused instanceof BadMessage malformed ? malformed.fromServer() : refused);
    }
  }

  private void onConnected(Connection connection) {
    deadline.cancel();
    connection.setHandler(owner);
    ClientTls tls = hop.tls();
    if (tls == null) {
      then.run();
    } else if (connection.tlsSession() == null) {
      secure(tls);
    } else {
      nest(connection, tls);
    }
  }

  private void secure(ClientTls tls) {
    ConnectionControl.of(pooled.connection()).setHost(hop.origin().hostWithoutBrackets());
    pooled.startTls(tls, alpn, then);
  }

  /**
   * A connection has one layer of TLS, so the origin's goes on a pair that is piped to the proxy's.
   */
  private void nest(Connection outer, ClientTls tls) {
    outer.pause();
    EventLoop loop = pooled.context.loop;
    HandlerFactory relay =
        far -> {
          far.pause();
          var _ = Connection.pipe(far, outer);
          return _ -> {};
        };
    HandlerFactory inner =
        near -> {
          if (!outer.isOpen()) {
            throw new EOFException("the proxy closed the connection");
          }
          pooled.moveTo(near);
          return owner;
        };
    var _ =
        loop.pair(inner, loop, relay, pooled.pool.settings.connections())
            .whenComplete(
                (_, failure) -> {
                  if (failure == null) {
                    secure(tls);
                  } else {
                    pooled.fail(failure);
                  }
                });
  }

  @Override
  public void onEnd(Connection ended, Input unread) {
    pooled.fail(new EOFException("the proxy closed the connection, and did not answer CONNECT"));
  }

  @Override
  public void onShutdown(Connection draining) {
    owner.onShutdown(draining);
  }

  @Override
  public void onClose(Connection closed, CloseReason reason, @Nullable Throwable cause) {
    deadline.cancel();
  }
}

package io.pollux.core;

import static java.util.Objects.requireNonNull;

import io.pollux.core.internal.connect.SocketStarter;
import io.pollux.core.internal.poller.Throttle;
import io.pollux.core.internal.proxyprotocol.ProxyHeaderReader;
import io.pollux.core.internal.socket.CloseKind;
import io.pollux.core.internal.socket.StreamEvents;
import io.pollux.core.internal.tls.TlsLayer;
import io.pollux.core.internal.tls.TlsSettings;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A new socket on its way to its handler. It hears the socket's events meanwhile, which takes a
 * while only under TLS.
 */
final class PendingConnection implements StreamEvents {
  private final Connection connection;
  private final HandlerFactory handlers;

  /** Null for an accepted connection, which nobody waits for. */
  private final @Nullable CompletableFuture<Connection> result;

  private boolean toldToDrain;
  private boolean endEndsLine;

  private PendingConnection(
      Connection connection,
      HandlerFactory handlers,
      @Nullable CompletableFuture<Connection> result) {
    this.connection = connection;
    this.handlers = handlers;
    this.result = result;
  }

  static SocketStarter accepting(
      EventLoop owner, ListenerOptions options, HandlerFactory handlers) {
    requireNonNull(handlers, "handlers");
    Throttle reports = new Throttle();
    return new SocketStarter(
        owner.transport,
        socket -> {
          PendingConnection pending =
              new PendingConnection(new Connection(owner, socket), handlers, null);
          if (pending.isFromBalancer(options)) {
            ProxyHeaderReader.start(socket, reports, () -> pending.accept(options));
          } else if (socket.isOpen()) {
            pending.accept(options);
          }
        },
        cause -> owner.report("a new connection could not be watched", cause));
  }

  /** Returns where to send what is connected already, and starts without TLS. */
  static SocketStarter opening(
      EventLoop owner, HandlerFactory handlers, CompletableFuture<Connection> result) {
    return opening(owner, handlers, result, false);
  }

  /** Like the other, and for a standard stream or a pipe, whose end may also end a line. */
  static SocketStarter opening(
      EventLoop owner,
      HandlerFactory handlers,
      CompletableFuture<Connection> result,
      boolean endEndsLine) {
    requireNonNull(handlers, "handlers");
    return new SocketStarter(
        owner.transport,
        socket -> {
          var pending = new PendingConnection(new Connection(owner, socket), handlers, result);
          pending.endEndsLine = endEndsLine;
          pending.open();
        },
        result::completeExceptionally);
  }

  private boolean isFromBalancer(ListenerOptions options) {
    try {
      return !options.balancers.equals(ListenerOptions.NOBODY)
          && options.balancers.test(connection.remoteAddress());
    } catch (RuntimeException thrown) {
      connection.socket.startHandshake(this);
      connection.abort();
      connection.owner.report("the test of proxyProtocol threw an exception", thrown);
      return false;
    }
  }

  private void accept(ListenerOptions options) {
    if (options.tls instanceof ServerTls server) {
      handshake(
          server.settingsFor("", connection.remoteAddress(), false).offering(options.alpn),
          failure -> report(server, failure));
    } else {
      open();
    }
  }

  /** Takes a socket that has just been connected. */
  static void dialled(
      Connection connection,
      HandlerFactory handlers,
      CompletableFuture<Connection> result,
      @Nullable TlsSettings tls,
      Consumer<Throwable> onHandshakeFailure) {
    PendingConnection pending = new PendingConnection(connection, handlers, result);
    if (tls == null) {
      pending.open();
      return;
    }
    pending.handshake(tls, onHandshakeFailure);
    var _ =
        result.whenComplete(
            (delivered, _) -> {
              if (!connection.equals(delivered)) {
                connection.abort();
              }
            });
  }

  static CompletableFuture<Connection> pair(
      EventLoop near,
      HandlerFactory nearHandlers,
      EventLoop far,
      HandlerFactory farHandlers,
      ConnectionOptions options) {
    requireNonNull(nearHandlers, "handlers");
    if (options.tls != null) {
      throw new IllegalArgumentException("a pair starts without TLS: use startTls on each end");
    }
    LoopFuture<Connection> result = new LoopFuture<>(near.loop);
    try {
      SocketStarter.pair(
          opening(near, nearHandlers, result),
          accepting(far, ListenerOptions.defaults(), farHandlers),
          options.settings);
    } catch (IOException e) {
      result.completeExceptionally(e);
    }
    return result;
  }

  private void handshake(TlsSettings tls, Consumer<Throwable> onFailure) {
    connection.socket.startHandshake(this);
    CompletableFuture<Void> done = new CompletableFuture<>();
    var _ =
        done.whenComplete(
            (_, failure) -> {
              if (failure == null) {
                open();
              } else {
                onFailure.accept(failure);
              }
            });
    connection.owner.tls.start(connection.socket, tls, done);
  }

  private void report(ServerTls tls, Throwable failure) {

    boolean leftInSilence =
        connection.socket.layer() instanceof TlsLayer layer
            && !layer.hasHeardPeer()
            && !(failure instanceof SocketTimeoutException);
    if (!leftInSilence && !connection.owner.loop.isShuttingDown()) {
      tls.reportFailure(connection.owner.loop, connection.remoteAddress(), failure);
    }
  }

  private void open() {
    HandlerAdapter adapter = new HandlerAdapter(connection, endEndsLine);
    connection.socket.start(adapter);
    Throwable failure = result != null && result.isDone() ? null : adapter.open(handlers);
    if (result == null) {
      if (failure != null) {
        adapter.report(failure);
      }
    } else if (failure != null) {
      result.completeExceptionally(failure);
    } else if (!result.complete(connection)) {
      connection.abort();
    }
    if (toldToDrain && connection.isWritable()) {
      adapter.onShutdown();
    }
  }

  /**
   * A client that has not got in yet has no request to lose. Our own connect may be serving one.
   */
  @Override
  public void onShutdown() {
    toldToDrain = true;
    if (result == null) {
      connection.abort();
    }
  }

  @Override
  public void onData() {}

  @Override
  public void onEnd() {}

  @Override
  public void onWritable() {}

  @Override
  public void onClosed(CloseKind kind, @Nullable Throwable cause) {}
}

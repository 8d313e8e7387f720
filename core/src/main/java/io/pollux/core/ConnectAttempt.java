package io.pollux.core;

import static java.util.Objects.requireNonNull;

import io.pollux.core.internal.connect.Dialer;
import io.pollux.core.internal.connect.SocketStarter;
import io.pollux.core.internal.socket.StreamSocket;
import io.pollux.core.internal.tls.PeerAlert;
import io.pollux.core.internal.tls.TlsSettings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;

/** One call of {@code connect}. It dials once more if the server refuses the first TLS hello. */
record ConnectAttempt(
    EventLoop owner,
    SocketAddress address,
    ConnectionOptions options,
    HandlerFactory handlers,
    LoopFuture<Connection> result) {
  static CompletableFuture<Connection> dial(
      EventLoop owner, SocketAddress address, ConnectionOptions options, HandlerFactory handlers) {
    requireNonNull(handlers, "handlers");
    if (options.tls instanceof ServerTls) {
      throw new IllegalArgumentException("a connect needs a ClientTls, not a ServerTls");
    }
    LoopFuture<Connection> result = new LoopFuture<>(owner.loop);
    new ConnectAttempt(owner, address, options, handlers, result).start(true);
    return result;
  }

  private static String hostOf(SocketAddress address) {
    return address instanceof InetSocketAddress inet ? inet.getHostString() : "";
  }

  private void start(boolean canRedial) {
    TlsSettings tls =
        options.tls == null ? null : options.tls.settingsFor(hostOf(address), address, canRedial);
    try {
      Consumer<StreamSocket> starter =
          socket ->
              PendingConnection.dialled(
                  new Connection(owner, socket), handlers, result, tls, this::onHandshakeFailure);
      if (address instanceof InheritedSocket inherited) {
        new SocketStarter(owner.transport, starter, result::completeExceptionally)
            .adopt(inherited.fd, options.settings);
        return;
      }
      Dialer.Request request =
          new Dialer.Request(
              Addresses.encode(address),
              hostOf(address),
              options.localAddress == null
                  ? null
                  : Addresses.encodeLocal(options.localAddress, address),
              options.settings,
              starter,
              result);
      owner.execute(() -> Dialer.start(owner.transport, request));
    } catch (IOException e) {
      result.completeExceptionally(e);
    }
  }

  private void onHandshakeFailure(Throwable failure) {
    if (!PeerAlert.isNameRefusal(failure) || result.isDone()) {
      result.completeExceptionally(failure);
      return;
    }
    try {
      start(false);
    } catch (RejectedExecutionException stopping) {
      result.completeExceptionally(stopping);
    }
  }
}

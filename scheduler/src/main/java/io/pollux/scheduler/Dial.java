package io.pollux.scheduler;

import io.pollux.core.Connection;
import io.pollux.core.ConnectionOptions;
import io.pollux.core.HandlerFactory;
import io.pollux.scheduler.internal.Lane;
import java.net.ConnectException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Connects to an address, or to each address of a name in turn until one answers. */
final class Dial {
  /** Completes on the loop, unless that has stopped. Completing it gives the attempt up. */
  final CompletableFuture<Connection> result = new CompletableFuture<>();

  private final Lane lane;
  private final ConnectionOptions options;
  private final HandlerFactory handlers;
  private final List<Throwable> failures = new ArrayList<>();
  private volatile Phase phase = Phase.NAME;
  private boolean reached;

  Dial(Lane lane, ConnectionOptions options, HandlerFactory handlers) {
    this.lane = lane;
    this.options = options;
    this.handlers = handlers;
  }

  /** Any thread. */
  void start(SocketAddress address, Names names) {
    if (!(address instanceof InetSocketAddress inet && inet.isUnresolved())) {
      onLoop(() -> tryNext(List.of(address).iterator()));
      return;
    }
    var _ =
        names
            .resolve(inet.getHostString(), lane.loop)
            .whenComplete(
                (found, failure) ->
                    onLoop(
                        () -> {
                          if (failure == null) {
                            tryNext(found.stream().map(ip -> named(ip, inet)).iterator());
                          } else {
                            result.completeExceptionally(failure);
                          }
                        }));
  }

  /** Any thread. */
  Phase phase() {
    return phase;
  }

  /** The address keeps the name, which TLS checks the certificate against. */
  private static SocketAddress named(InetAddress ip, InetSocketAddress asked) {
    try {
      String host = asked.getHostString();
      return new InetSocketAddress(
          ip instanceof Inet6Address v6 && v6.getScopeId() != 0
              ? Inet6Address.getByAddress(host, v6.getAddress(), v6.getScopeId())
              : InetAddress.getByAddress(host, ip.getAddress()),
          asked.getPort());
    } catch (UnknownHostException impossible) {
      throw new AssertionError("an address of 4 or 16 bytes was refused", impossible);
    }
  }

  private void onLoop(Runnable step) {
    if (!lane.post(step)) {
      result.completeExceptionally(new SocketException("the loop has stopped"));
    }
  }

  private void tryNext(Iterator<? extends SocketAddress> addresses) {
    if (result.isDone()) {
      return;
    }
    phase = Phase.CONNECT;
    CompletableFuture<Connection> attempt;
    try {
      attempt =
          lane.loop.connect(
              addresses.next(),
              options,
              connection -> {
                reached = true;
                return handlers.open(connection);
              });
    } catch (RuntimeException refused) {
      result.completeExceptionally(refused);
      return;
    }
    var _ = result.whenComplete((_, _) -> attempt.cancel(false));
    var _ =
        attempt.whenComplete(
            (connection, failure) -> {
              if (failure == null) {
                if (!result.complete(connection)) {
                  connection.abort();
                }
              } else if (!result.isDone()) {
                onFailed(failure, addresses);
              }
            });
  }

  private void onFailed(Throwable failure, Iterator<? extends SocketAddress> addresses) {
    failures.add(failure);
    if (addresses.hasNext() && !reached) {
      tryNext(addresses);
    } else if (failures.size() == 1 || reached) {
      result.completeExceptionally(failure);
    } else {
      ConnectException all =
          new ConnectException(
              failures.stream().map(Throwable::getMessage).collect(Collectors.joining("; ")));
      failures.forEach(all::addSuppressed);
      result.completeExceptionally(all);
    }
  }
}

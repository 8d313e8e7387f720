package io.pollux.scheduler.internal;

import io.pollux.core.Connection;
import io.pollux.core.ConnectionOptions;
import io.pollux.core.HandlerFactory;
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
public final class Connector {
  /** Completes on the loop, unless that has stopped. Completing it gives the attempt up. */
  public final CompletableFuture<Connection> result = new CompletableFuture<>();

  private final LoopContext context;
  private final ConnectionOptions options;
  private final HandlerFactory handlers;
  private final List<Throwable> failures = new ArrayList<>();
  private volatile RequestPhase phase = RequestPhase.NAME;
  private boolean reached;

  public Connector(LoopContext context, ConnectionOptions options, HandlerFactory handlers) {
    this.context = context;
    this.options = options;
    this.handlers = handlers;
  }

  /** Any thread. */
  public void start(SocketAddress address, NameResolver names) {
    if (!(address instanceof InetSocketAddress inet && inet.isUnresolved())) {
      onLoop(() -> tryNext(List.of(address).iterator()));
      return;
    }
    var _ =
        names
            .resolve(inet.getHostString(), context.loop)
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
  public RequestPhase phase() {
    return phase;
  }

  /** The address keeps the name, which TLS checks the certificate against. */
  public static InetSocketAddress named(InetAddress ip, InetSocketAddress asked) {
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
    if (!context.post(step)) {
      result.completeExceptionally(new SocketException("the loop has stopped"));
    }
  }

  private void tryNext(Iterator<? extends SocketAddress> addresses) {
    if (result.isDone()) {
      return;
    }
    phase = RequestPhase.CONNECT;
    CompletableFuture<Connection> attempt;
    try {
      attempt =
          context.loop.connect(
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

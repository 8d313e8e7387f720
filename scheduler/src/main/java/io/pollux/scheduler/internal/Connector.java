package io.pollux.scheduler.internal;

import static java.util.Objects.requireNonNull;

import io.pollux.core.Connection;
import io.pollux.core.ConnectionOptions;
import io.pollux.core.HandlerFactory;
import io.pollux.core.Timer;
import io.pollux.scheduler.Phase;
import java.net.ConnectException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Connects to an address, or to the first of a name's addresses that answers: RFC 8305. */
public final class Connector {
  /** How long an attempt has before the next begins beside it: section 5. */
  private static final Duration HEAD_START = Duration.ofMillis(250);

  /** Completes on the loop, unless that has stopped. Completing it gives the attempt up. */
  public final CompletableFuture<Connection> result = new CompletableFuture<>();

  private final LoopContext context;
  private final ConnectionOptions options;
  private final HandlerFactory handlers;
  private final List<Throwable> failures = new ArrayList<>();
  private final Queue<SocketAddress> untried = new ArrayDeque<>();
  private final List<Attempt> underWay = new ArrayList<>();
  private @Nullable Timer headStart;
  private volatile Phase phase = Phase.NAME;
  private boolean reached;

  private static final class Attempt {
    @Nullable CompletableFuture<Connection> future;
  }

  public Connector(LoopContext context, ConnectionOptions options, HandlerFactory handlers) {
    this.context = context;
    this.options = options;
    this.handlers = handlers;
  }

  /** Any thread. */
  public void start(SocketAddress address, NameResolver names) {
    if (!(address instanceof InetSocketAddress inet && inet.isUnresolved())) {
      onLoop(() -> race(List.of(address)));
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
                            race(interleaved(found).stream().map(ip -> named(ip, inet)).toList());
                          } else {
                            result.completeExceptionally(failure);
                          }
                        }));
  }

  /** Any thread. */
  public Phase phase() {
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

  /** The families take turns, so that one that is broken costs one head start: section 4. */
  private static List<InetAddress> interleaved(List<InetAddress> addresses) {
    boolean firstIsV6 = addresses.getFirst() instanceof Inet6Address;
    Queue<InetAddress> preferred = new ArrayDeque<>();
    Queue<InetAddress> others = new ArrayDeque<>();
    addresses.forEach(
        ip -> ((ip instanceof Inet6Address) == firstIsV6 ? preferred : others).add(ip));
    List<InetAddress> inTurn = new ArrayList<>();
    while (inTurn.size() < addresses.size()) {
      Stream.of(preferred.poll(), others.poll()).filter(Objects::nonNull).forEach(inTurn::add);
    }
    return inTurn;
  }

  private void race(List<? extends SocketAddress> addresses) {
    untried.addAll(addresses);
    tryNext();
  }

  private void tryNext() {
    stopHeadStart();
    if (result.isDone()) {
      return;
    }
    phase = Phase.CONNECT;
    Attempt entry = new Attempt();
    CompletableFuture<Connection> attempt;
    try {
      attempt =
          context.loop.connect(
              untried.remove(),
              options,
              connection -> {
                onReached(entry);
                return handlers.open(connection);
              });
      entry.future = attempt;
      underWay.add(entry);
      if (!untried.isEmpty()) {
        Timer timer = context.loop.schedule(HEAD_START, this::tryNext);
        headStart = timer;
        var _ = result.whenComplete((_, _) -> timer.cancel());
      }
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
              } else if (!result.isDone() && underWay.remove(entry)) {
                onFailed(failure);
              }
            });
  }

  /** The others are given up first, so that only one connection ever gets a handler. */
  private void onReached(Attempt winner) {
    reached = true;
    stopHeadStart();
    untried.clear();
    List<Attempt> losers = underWay.stream().filter(it -> !it.equals(winner)).toList();
    underWay.removeAll(losers);
    losers.forEach(loser -> requireNonNull(loser.future).cancel(false));
  }

  private void stopHeadStart() {
    if (headStart != null) {
      headStart.cancel();
    }
  }

  private void onFailed(Throwable failure) {
    failures.add(failure);
    if (!untried.isEmpty()) {
      tryNext();
    } else if (underWay.isEmpty()) {
      fail(failure);
    }
  }

  private void fail(Throwable failure) {
    if (failures.size() == 1 || reached) {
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

package io.pollux.scheduler.internal.balance;

import static java.util.Objects.requireNonNull;

import io.pollux.core.EventLoop;
import io.pollux.scheduler.internal.Communicator;
import io.pollux.scheduler.internal.Connector;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Keeps a group's members in step with the addresses of a name. Every method is for any thread. */
final class NameFollower {
  private final Communicator communicator;
  private final InetSocketAddress name;
  private final Function<InetSocketAddress, Runnable> join;

  /** For each member, what removes it. */
  private final Map<InetSocketAddress, Runnable> members = new HashMap<>();

  private boolean closed;

  NameFollower(
      Communicator communicator,
      InetSocketAddress name,
      Function<InetSocketAddress, Runnable> join) {
    this.communicator = communicator;
    this.name = name;
    this.join = join;
    InetSocketAddress first = literalOr(name);
    members.put(first, join.apply(first));
  }

  /** An address needs no look-up, and would otherwise join a second time after it. */
  private static InetSocketAddress literalOr(InetSocketAddress name) {
    try {
      return Connector.named(InetAddress.ofLiteral(name.getHostString()), name);
    } catch (IllegalArgumentException _) {
      return name;
    }
  }

  /** A look-up that fails changes nothing, since the servers may well be there still. */
  void lookUp() {
    EventLoop loop = communicator.contexts.nearest().loop;
    var _ =
        communicator
            .names
            .resolveAfresh(name.getHostString(), loop)
            .whenComplete(
                (addresses, failure) -> {
                  if (failure == null) {
                    update(addresses.stream().map(ip -> Connector.named(ip, name)).toList());
                  } else if (!isClosed()) {
                    loop.report(
                        "the group of "
                            + name.getHostString()
                            + " keeps its members, since the look-up failed",
                        failure);
                  }
                });
  }

  private synchronized void update(List<InetSocketAddress> addresses) {
    if (closed) {
      return;
    }
    addresses.forEach(address -> members.computeIfAbsent(address, join));
    Set<InetSocketAddress> gone = new HashSet<>(members.keySet());
    addresses.forEach(gone::remove);
    gone.forEach(address -> requireNonNull(members.remove(address)).run());
  }

  private synchronized boolean isClosed() {
    return closed;
  }

  synchronized void close() {
    update(List.of());
    closed = true;
  }
}

package io.pollux.core;

import static java.util.Objects.requireNonNull;

import io.pollux.core.internal.poller.Resource;
import io.pollux.core.internal.stream.Acceptor;
import io.pollux.core.internal.stream.Acceptor.Destination;
import io.pollux.core.internal.stream.ListeningSocket;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.List;

/**
 * A bound address that accepts connections.
 *
 * @see LoopGroup#listen
 * @see EventLoop#listen
 */
public final class Listener extends Handle {
  private final ListeningSocket socket;
  private final Acceptor acceptor;

  private Listener(EventLoop owner, ListeningSocket socket, Acceptor acceptor) {
    super(owner);
    this.socket = socket;
    this.acceptor = acceptor;
  }

  static Listener bind(
      EventLoop owner,
      List<EventLoop> servers,
      SocketAddress address,
      ListenerOptions options,
      HandlerFactory handlers)
      throws IOException {
    requireNonNull(handlers, "handlers");
    List<Destination> destinations =
        servers.stream()
            .map(to -> new Destination(to.transport, it -> Connection.accept(to, it, handlers)))
            .toList();
    ListeningSocket socket = ListeningSocket.bind(address, options.settings);
    return new Listener(
        owner, socket, Acceptor.start(owner.loop, socket, options.settings, destinations));
  }

  /** Any thread. Returns the bound address, with the port that the kernel chose for port 0. */
  public SocketAddress address() {
    return socket.address();
  }

  /** Any thread. Returns the port of {@link #address}. */
  public int port() {
    return ((InetSocketAddress) address()).getPort();
  }

  /** Any thread. Returns how many of the connections accepted here are open. */
  public int connectionCount() {
    return acceptor.connectionCount();
  }

  @Override
  public boolean isOpen() {
    return acceptor.isOpen();
  }

  /** Any thread. Stops accepting, and frees the address. Accepted connections go on. */
  @Override
  public void close() {
    acceptor.close();
  }

  @Override
  public String toString() {
    return socket.toString();
  }

  @Override
  Resource resource() {
    return acceptor;
  }
}

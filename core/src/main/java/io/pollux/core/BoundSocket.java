package io.pollux.core;

import io.pollux.core.internal.connect.ListeningSocket;
import io.pollux.core.internal.io.Wildcard;
import java.io.IOException;
import java.io.Serial;
import java.net.SocketAddress;
import java.net.SocketException;
import org.jspecify.annotations.Nullable;

/**
 * An address that is bound now and served later, so that a program learns its port, or that the
 * port is taken, before it is ready. Clients wait in the backlog meanwhile. Pass it to {@code
 * listen} or {@code serve} in place of an address. Safe for any thread.
 */
public final class BoundSocket extends SocketAddress implements AutoCloseable {
  @Serial private static final long serialVersionUID = 1;

  /** Where it is bound. */
  private final SocketAddress address;

  private transient @Nullable ListeningSocket socket;

  private BoundSocket(ListeningSocket socket, SocketAddress asked) {
    this.socket = socket;
    address = Wildcard.asAsked(asked, Addresses.decode(socket.address()));
  }

  /**
   * Binds {@code address}. The kernel's settings, such as the backlog and the sizes of buffers, are
   * those of {@code options}, whatever the listener is given later.
   */
  public static BoundSocket bind(SocketAddress address, ListenerOptions options)
      throws IOException {
    return new BoundSocket(open(address, options), address);
  }

  static ListeningSocket open(SocketAddress address, ListenerOptions options) throws IOException {
    return ListeningSocket.bind(
        Addresses.encode(address), Wildcard.isUnnamed(address), options.settings);
  }

  /** Returns the bound address, with the port that the kernel chose for port 0. */
  public SocketAddress address() {
    return address;
  }

  synchronized ListeningSocket take() throws SocketException {
    ListeningSocket taken = socket;
    if (taken == null) {
      throw new SocketException(
          "listen on " + address + ": the bound socket is closed, or a listener has it already");
    }
    socket = null;
    return taken;
  }

  /** Frees the address, unless a listener has taken it. */
  @Override
  public synchronized void close() {
    if (socket != null) {
      socket.close();
      socket = null;
    }
  }

  @Override
  public String toString() {
    return address.toString();
  }
}

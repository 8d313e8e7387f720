package io.pollux.core.internal.socket;

import org.jspecify.annotations.Nullable;

/**
 * The state that a socket shares with the others of its listener, held once for them all.
 *
 * @param host the name that was connected to; null for an accepted socket
 * @param onGone runs on the socket's loop when its descriptor has been closed
 */
@SuppressWarnings("ArrayRecordComponent") // never changed or compared
public record SocketContext(
    StreamSettings settings,
    byte[] local,
    @Nullable String host,
    Runnable onGone,
    Conduit conduit) {
  public SocketContext(
      StreamSettings settings, byte[] local, @Nullable String host, Runnable onGone) {
    this(settings, local, host, onGone, SocketConduit.INSTANCE);
  }

  SocketContext withHost(String name) {
    return new SocketContext(settings, local, name, onGone, conduit);
  }

  SocketContext withLocal(byte[] address) {
    return new SocketContext(settings, address, host, onGone, conduit);
  }

  boolean accepted() {
    return host == null;
  }

  boolean pausesWhenUnwritable() {
    Boolean chosen = settings.pauseWhenUnwritable();
    return chosen == null ? accepted() : chosen;
  }
}

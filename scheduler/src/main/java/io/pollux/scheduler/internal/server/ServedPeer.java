package io.pollux.scheduler.internal.server;

import io.pollux.core.CloseReason;
import io.pollux.core.PeerCredentials;
import io.pollux.scheduler.Peer;
import org.jspecify.annotations.Nullable;

/**
 * The base of every {@link Peer}: a connection, a datagram's sender, or a client in memory. Users
 * may hold its monitor, so a loop must not wait for that.
 *
 * @param <Out> the messages that can be pushed
 */
public abstract non-sealed class ServedPeer<Out> extends Peer<Out> {
  protected ServedPeer() {}

  @Override
  public @Nullable PeerCredentials credentials() {
    return null;
  }

  @Override
  public @Nullable CloseReason closeReason() {
    return null;
  }

  /** Passes an error to the loop's handler, with the client's address. */
  public final void report(String what, Throwable cause) {
    loop().report(what + ", for the client at " + remoteAddress(), cause);
  }
}

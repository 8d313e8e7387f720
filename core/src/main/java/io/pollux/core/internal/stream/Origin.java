package io.pollux.core.internal.stream;

import java.net.SocketAddress;

/**
 * What a socket has in common with the others of its listener, held once for them all.
 *
 * @param onGone runs on the socket's loop when its descriptor has been closed
 */
record Origin(StreamSettings settings, SocketAddress local, boolean accepted, Runnable onGone) {
  boolean pausesWhenUnwritable() {
    Boolean chosen = settings.pauseWhenUnwritable();
    return chosen == null ? accepted : chosen;
  }
}

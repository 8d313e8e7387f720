package io.pollux.scheduler.internal.server;

import io.pollux.core.CloseReason;
import io.pollux.core.EventLoop;
import io.pollux.core.Payload;
import io.pollux.core.PeerCredentials;
import java.net.SocketAddress;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * What stands behind a public {@code Peer}, which documents these methods. All are for any thread.
 *
 * @param <Out> the messages that can be pushed
 */
public interface PeerEndpoint<Out> {
  SocketAddress remoteAddress();

  SocketAddress localAddress();

  default @Nullable PeerCredentials credentials() {
    return null;
  }

  default @Nullable CloseReason closeReason() {
    return null;
  }

  @Nullable SSLSession tlsSession();

  EventLoop loop();

  boolean push(Out message);

  boolean pushEncoded(Payload message);

  boolean isWritable();

  CompletableFuture<Void> flushed();

  void abort();

  void close();

  CompletableFuture<Void> closed();

  /** Passes an error to the loop's handler, with the client's address. */
  default void report(String what, Throwable cause) {
    loop().report(what + ", for the client at " + remoteAddress(), cause);
  }
}

package io.pollux.scheduler;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pollux.core.CloseReason;
import io.pollux.core.EventLoop;
import io.pollux.core.Payload;
import io.pollux.core.PeerCredentials;
import io.pollux.scheduler.internal.server.ServedPeer;
import java.net.SocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * A client of a service, for as long as its connection lasts. Over UDP, it is the sender of one
 * datagram.
 *
 * @param <Out> the messages that it can be sent
 */
public abstract sealed class Peer<Out> permits ServedPeer {
  private @Nullable Map<Class<?>, Object> states;

  /** For Pollux's own subclass. */
  protected Peer() {}

  /** Returns where the client is. */
  public abstract SocketAddress remoteAddress();

  /** Returns the address that the client has reached. */
  public abstract SocketAddress localAddress();

  /** Returns the host name that the client has asked for under TLS (SNI), or the empty string. */
  public String serverName() {
    SSLSession session = tlsSession();
    return session == null ? "" : requireNonNullElse(session.getPeerHost(), "");
  }

  /** Returns who is at the other end of a Unix socket; null for any other. */
  public abstract @Nullable PeerCredentials credentials();

  /**
   * Returns why the connection has ended, as it has once {@link #closed} completes. It is null
   * until then, and over UDP.
   */
  public abstract @Nullable CloseReason closeReason();

  /** Returns the client's certificates and the like; null without TLS. */
  public abstract @Nullable SSLSession tlsSession();

  /** Returns the loop that its connection belongs to. */
  public abstract EventLoop loop();

  /** Returns this peer's one value of a type, which {@code initial} makes on first use. */
  public final synchronized <T> T state(Class<T> type, Supplier<? extends T> initial) {
    if (states == null) {
      states = new HashMap<>();
    }
    Object value = states.get(type);
    if (value == null) {
      value = requireNonNull(initial.get(), "the initial state");
      states.put(type, value);
    }
    return type.cast(value);
  }

  /**
   * Sends a message that answers no request. It is {@linkplain Protocol encoded later}, and one
   * that cannot be is reported on the loop. Returns false if the peer is known to have gone.
   */
  public abstract boolean push(Out message);

  /**
   * Like {@link #push}, for a message from {@link Protocol#encodePush}, which any number of peers
   * can share.
   */
  public abstract boolean pushEncoded(Payload message);

  /**
   * Returns false while pushes are piling up, or the peer has gone. Pushing on regardless ends its
   * connection.
   */
  public abstract boolean isWritable();

  /**
   * Returns a future that completes when all that was pushed so far has left, and fails if it never
   * will.
   */
  public abstract CompletableFuture<Void> flushed();

  /** Drops whatever is unsent, and resets the connection. */
  public abstract void abort();

  /** Takes no more requests, and closes the connection after the replies to those it has. */
  public abstract void close();

  /**
   * Returns a future that completes when the peer has gone, for whatever reason. Its stages are
   * kept until then, unless it is cancelled.
   */
  public abstract CompletableFuture<Void> closed();
}

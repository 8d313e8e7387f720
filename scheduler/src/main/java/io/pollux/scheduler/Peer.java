package io.pollux.scheduler;

import static java.util.Objects.requireNonNull;

import io.pollux.core.EventLoop;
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
public abstract class Peer<Out> {
  private @Nullable Map<Class<?>, Object> states;

  Peer() {}

  /** Returns where the client is. */
  public abstract SocketAddress address();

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

  /** Sends a message that answers no request. Returns false if the peer is known to have gone. */
  public abstract boolean push(Out message);

  /**
   * Returns false while the peer is behind in reading. Pushing on regardless ends its connection.
   */
  public abstract boolean isWritable();

  /** Takes no more requests, and closes the connection after the replies to those it has. */
  public abstract void close();

  /** Returns a future that completes when the peer has gone, for whatever reason. */
  public abstract CompletableFuture<Void> closed();
}

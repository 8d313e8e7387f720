package io.pollux.scheduler;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.pollux.core.ClientTls;
import io.pollux.core.ConnectionOptions;
import io.pollux.scheduler.internal.Durations;
import io.pollux.scheduler.internal.Limits;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a {@link Target}. Each {@code target} method makes one with them, and connects
 * nothing yet.
 *
 * @param <In> the replies
 * @param <Out> the requests
 * @see Scheduler#client
 */
public final class TargetBuilder<In, Out> {
  private final Communicator communicator;
  private final Protocol<In, Out> protocol;
  private ConnectionOptions connections = ConnectionOptions.defaults();
  private @Nullable ClientTls tls;
  private int maxConnections = 200;
  private int maxPerConnection = 128;
  private int maxWaiting = 10_000;
  private long requestNanos = SECONDS.toNanos(30);
  private long loginNanos = SECONDS.toNanos(10);
  private long idleNanos = SECONDS.toNanos(60);
  private long lifetimeNanos = SECONDS.toNanos(300);
  private Consumer<? super In> onPush = _ -> {};

  TargetBuilder(Communicator communicator, Protocol<In, Out> protocol) {
    this.communicator = communicator;
    this.protocol = requireNonNull(protocol, "protocol");
  }

  /** Sets the options of the connections. Their connect timeout is for each address of a name. */
  public TargetBuilder<In, Out> connections(ConnectionOptions options) {
    connections = requireNonNull(options, "options");
    return this;
  }

  /**
   * Turns TLS on, as a phase of its own. Leave it out of the connections' options. Default: off.
   */
  public TargetBuilder<In, Out> tls(ClientTls settings) {
    tls = requireNonNull(settings, "settings");
    return this;
  }

  /** Sets the size of the pool. Default: 200. */
  public TargetBuilder<In, Out> maxConnections(int count) {
    maxConnections = Limits.atLeast(1, count, "maxConnections");
    return this;
  }

  /**
   * Sets the requests that a pipelined or multiplexed connection takes before another is opened.
   * Default: 128.
   */
  public TargetBuilder<In, Out> maxPerConnection(int requests) {
    maxPerConnection = Limits.atLeast(1, requests, "maxPerConnection");
    return this;
  }

  /**
   * Sets how many requests may wait for a full pool. Further ones fail at once. Default: 10,000.
   */
  public TargetBuilder<In, Out> maxWaiting(int requests) {
    maxWaiting = Limits.atLeast(0, requests, "maxWaiting");
    return this;
  }

  /** Sets the deadline of a request that has none of its own. Default: 30 seconds. */
  public TargetBuilder<In, Out> requestTimeout(Duration timeout) {
    requestNanos = Durations.positiveNanos(timeout, "requestTimeout");
    return this;
  }

  /** Sets how long the protocol's {@link Login} may take. Default: 10 seconds. */
  public TargetBuilder<In, Out> loginTimeout(Duration timeout) {
    loginNanos = Durations.positiveNanos(timeout, "loginTimeout");
    return this;
  }

  /** Sets how long a connection is kept with no request and no push. Default: 60 seconds. */
  public TargetBuilder<In, Out> idleTimeout(Duration timeout) {
    idleNanos = Durations.positiveNanos(timeout, "idleTimeout");
    return this;
  }

  /**
   * Sets the age at which a connection gets no more requests, so that a changed name is followed.
   * Default: 5 minutes.
   */
  public TargetBuilder<In, Out> maxLifetime(Duration age) {
    lifetimeNanos = Durations.positiveNanos(age, "maxLifetime");
    return this;
  }

  /**
   * Sets who hears the server's {@linkplain Protocol#pushIf pushes}, on the loop. Default: nobody.
   */
  public TargetBuilder<In, Out> onPush(Consumer<? super In> callback) {
    onPush = requireNonNull(callback, "callback");
    return this;
  }

  /** Returns a target for a name, which is looked up for each new connection, or an IP address. */
  public Target<In, Out> target(String host, int port) {
    return target(InetSocketAddress.createUnresolved(host, port));
  }

  /** Returns a target for a Unix socket or an IP address, or for a name if it is unresolved. */
  public Target<In, Out> target(SocketAddress address) {
    var settings =
        new Pool.Settings<>(
            protocol,
            connections,
            tls,
            maxConnections,
            maxPerConnection,
            maxWaiting,
            requestNanos,
            loginNanos,
            idleNanos,
            lifetimeNanos,
            onPush);
    Pool<In, Out> pool = new Pool<>(communicator, settings, requireNonNull(address, "address"));
    communicator.register(pool);
    return new Target<>(pool);
  }
}

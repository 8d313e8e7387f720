package io.pollux.scheduler.internal.pool;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.pollux.core.ClientTls;
import io.pollux.core.ConnectionOptions;
import io.pollux.core.ServerTls;
import io.pollux.core.internal.control.Checks;
import io.pollux.core.internal.control.CoreAccess;
import io.pollux.core.internal.control.Durations;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What every pool can be told. The public builders document each.
 *
 * @param connections without TLS, which is a phase of its own
 * @param isLimitChosen whether the user has set {@code maxConnections}, which then has no
 *     exceptions
 */
public record PoolSettings(
    ConnectionOptions connections,
    @Nullable ClientTls tls,
    int maxConnections,
    boolean isLimitChosen,
    int maxWaiting,
    long requestNanos,
    long idleNanos,
    long lifetimeNanos) {

  public PoolSettings withTls(@Nullable ClientTls settings) {
    return new PoolSettings(
        connections,
        settings,
        maxConnections,
        isLimitChosen,
        maxWaiting,
        requestNanos,
        idleNanos,
        lifetimeNanos);
  }

  /** Has the defaults and the checks. For one thread at a time. */
  public static final class Builder {
    private ConnectionOptions connections = ConnectionOptions.defaults();
    private @Nullable ClientTls tls;
    private int maxConnections = 200;
    private boolean isLimitChosen;
    private int maxWaiting = 10_000;
    private long requestNanos = SECONDS.toNanos(30);
    private long idleNanos = SECONDS.toNanos(60);
    private long lifetimeNanos = SECONDS.toNanos(300);

    public void connections(ConnectionOptions options) {
      if (CoreAccess.get().tlsOf(requireNonNull(options, "options")) instanceof ServerTls) {
        throw new IllegalArgumentException("a client needs a ClientTls, not a ServerTls");
      }
      connections = options;
    }

    public void tls(ClientTls settings) {
      tls = requireNonNull(settings, "settings");
    }

    public void maxConnections(int count) {
      maxConnections = Checks.atLeast(1, count, "maxConnections");
      isLimitChosen = true;
    }

    public void maxWaiting(int requests) {
      maxWaiting = Checks.atLeast(0, requests, "maxWaiting");
    }

    public void requestTimeout(Duration timeout) {
      requestNanos = Durations.positiveNanos(timeout, "requestTimeout");
    }

    public void idleTimeout(Duration timeout) {
      idleNanos = Durations.positiveNanos(timeout, "idleTimeout");
    }

    public void maxLifetime(Duration age) {
      lifetimeNanos = Durations.positiveNanos(age, "maxLifetime");
    }

    public PoolSettings build() {
      return new PoolSettings(
          CoreAccess.get().withoutTls(connections),
          tls != null ? tls : (ClientTls) CoreAccess.get().tlsOf(connections),
          maxConnections,
          isLimitChosen,
          maxWaiting,
          requestNanos,
          idleNanos,
          lifetimeNanos);
    }
  }
}

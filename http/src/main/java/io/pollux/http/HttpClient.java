package io.pollux.http;

import static java.util.Objects.requireNonNull;

import io.pollux.core.ClientTls;
import io.pollux.core.ConnectionOptions;
import io.pollux.http.internal.Limits;
import io.pollux.scheduler.Pollux;
import io.pollux.scheduler.Protocols;
import io.pollux.scheduler.RequestStats;
import io.pollux.scheduler.Scheduler;
import io.pollux.scheduler.Target;
import io.pollux.scheduler.TargetBuilder;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Sends requests to any URL, over a pool of connections for each origin.
 *
 * {@snippet :
 * HttpClient client = HttpClient.create();
 * String page = client.send(Request.get("https://example.com/")).get().body().text();
 * }
 */
public final class HttpClient extends HttpRequester {
  private static final int FIRST_SWEEP_SIZE = 64;

  private final int maxRedirects;
  private final Map<Origin, Target<ClientCodec.Outcome, Question>> targets = new HashMap<>();
  private int sweepSize = FIRST_SWEEP_SIZE;
  private boolean closed;

  private HttpClient(ClientSettings settings, int maxRedirects) {
    super(settings);
    this.maxRedirects = maxRedirects;
  }

  /**
   * Returns a client with the default settings, on the {@linkplain Pollux#scheduler global
   * scheduler}.
   */
  public static HttpClient create() {
    return builder(Pollux.scheduler()).build();
  }

  /** Returns the settings from which to make clients on {@code scheduler}. */
  public static Builder builder(Scheduler scheduler) {
    return new Builder(requireNonNull(scheduler, "scheduler"));
  }

  /** The request is made under the lock, so that no sweep can close its target first. */
  @Override
  synchronized CompletableFuture<ClientCodec.Outcome> ask(Question question, Duration timeout) {
    Origin origin = question.request().origin();
    if (origin == null) {
      throw new IllegalArgumentException(
          "an HttpClient needs a whole URL, unlike " + question.request());
    }
    if (closed) {
      throw new RejectedExecutionException("the client is closed");
    }
    if (targets.size() >= sweepSize) {
      sweep();
    }
    return targets.computeIfAbsent(origin, settings::newTarget).request(question, timeout);
  }

  /** A crawler visits more origins than it could keep pools for. */
  private void sweep() {
    targets
        .values()
        .removeIf(
            target -> {
              boolean unused =
                  target.stats().inFlight()
                          + target.stats().waiting()
                          + target.stats().connections()
                      == 0;
              if (unused) {
                target.close();
              }
              return unused;
            });
    sweepSize = Math.max(FIRST_SWEEP_SIZE, 2 * targets.size());
  }

  @Override
  int maxRedirects() {
    return maxRedirects;
  }

  /** Returns the state of the pool of each origin that has one now. */
  public synchronized List<RequestStats> stats() {
    return targets.values().stream().map(Target::stats).toList();
  }

  @Override
  public void close() {
    List<Target<?, ?>> open;
    synchronized (this) {
      closed = true;
      open = List.copyOf(targets.values());
    }
    open.forEach(Target::close);
  }

  /** The settings of an {@link HttpClient} or of {@link Backends}. For one thread at a time. */
  public static final class Builder {
    private final Scheduler scheduler;
    private Consumer<TargetBuilder<?, ?>> changes = _ -> {};
    private Supplier<ClientTls> tls = () -> DefaultTls.SETTINGS;
    private Limits limits = Limits.DEFAULTS;
    private Duration requestTimeout = Duration.ofSeconds(30);
    private int maxRedirects;

    private Builder(Scheduler scheduler) {
      this.scheduler = scheduler;
    }

    /**
     * Sets how HTTPS is spoken. Default: certificates and names are checked against the JDK's
     * authorities.
     */
    public Builder tls(ClientTls settings) {
      requireNonNull(settings, "settings");
      tls = () -> settings;
      return this;
    }

    /** Sets the options of the connections, apart from {@link #tls}. */
    public Builder connections(ConnectionOptions options) {
      return change(target -> target.connections(options));
    }

    /** Sets the size of each origin's pool. Default: 200. */
    public Builder maxConnections(int count) {
      return change(target -> target.maxConnections(count));
    }

    /** See {@link TargetBuilder#maxWaiting}, which holds for each origin. */
    public Builder maxWaiting(int requests) {
      return change(target -> target.maxWaiting(requests));
    }

    /** See {@link TargetBuilder#idleTimeout}. */
    public Builder idleTimeout(Duration timeout) {
      return change(target -> target.idleTimeout(timeout));
    }

    /** See {@link TargetBuilder#maxLifetime}. */
    public Builder maxLifetime(Duration age) {
      return change(target -> target.maxLifetime(age));
    }

    private Builder change(Consumer<TargetBuilder<?, ?>> change) {
      change.accept(scheduler.client(Protocols.lines())); // so that a bad value is refused now
      changes = changes.andThen(change);
      return this;
    }

    /** Sets the deadline of a request that has none of its own. Default: 30 seconds. */
    public Builder requestTimeout(Duration timeout) {
      if (!timeout.isPositive()) {
        throw new IllegalArgumentException("requestTimeout must be positive, not " + timeout);
      }
      requestTimeout = timeout;
      return this;
    }

    /**
     * Sets how long a streamed response's body may stand still, or wait for its first reader.
     * Default: 60 seconds.
     */
    public Builder progressTimeout(Duration timeout) {
      limits = limits.withProgress(timeout);
      return this;
    }

    /** Sets the longest head, and the longest trailers. Default: 64 KiB. */
    public Builder maxHeadBytes(int bytes) {
      limits = limits.withHead(bytes);
      return this;
    }

    /** Sets the longest body that is read whole. Default: 16 MiB. */
    public Builder maxBodyBytes(int bytes) {
      limits = limits.withBody(bytes);
      return this;
    }

    /**
     * Has an {@link HttpClient} follow up to {@code count} redirects in a row, and fail on one
     * more. Default: none is followed.
     */
    public Builder followRedirects(int count) {
      if (count < 0) {
        throw new IllegalArgumentException("followRedirects must not be negative, and is " + count);
      }
      maxRedirects = count;
      return this;
    }

    /** Returns a client, which connects nothing yet. */
    public HttpClient build() {
      return new HttpClient(settings(), maxRedirects);
    }

    /** Returns a group of these origins, such as {@code http://10.0.0.7:8080}. */
    public Backends backends(Collection<String> urls) {
      return new Backends(settings(), urls);
    }

    private ClientSettings settings() {
      return new ClientSettings(scheduler, limits, requestTimeout, tls, changes);
    }
  }

  /** Loading the JDK's authorities takes a while, which plain HTTP is spared. */
  private static final class DefaultTls {
    static final ClientTls SETTINGS = ClientTls.create();
  }
}

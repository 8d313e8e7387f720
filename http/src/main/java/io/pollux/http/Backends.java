package io.pollux.http;

import io.pollux.http.internal.Origin;
import io.pollux.http.internal.stream.ClientConnection;
import io.pollux.scheduler.RequestStats;
import io.pollux.scheduler.TargetGroup;
import io.pollux.scheduler.internal.balance.Balancer;
import io.pollux.scheduler.internal.pool.Pool;
import io.pollux.scheduler.internal.pool.Route;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Origins that can each answer the same requests, balanced as a {@link TargetGroup} is. A request
 * names only a path, and keeps its Host header if it has one. No redirect is followed.
 *
 * @see HttpClient.Builder#backends
 */
public final class Backends extends HttpRequester {
  private final Balancer<Origin, ClientConnection> balancer = new Balancer<>();

  /** For each member that may speak HTTP/2, a pool of HTTP/1.1 for upgrades. */
  private final Map<Pool<ClientConnection>, Pool<ClientConnection>> upgradePools =
      new ConcurrentHashMap<>();

  private volatile boolean closed;

  Backends(ClientSettings settings, Collection<String> urls) {
    super(settings);

    urls.stream().map(Backends::originOf).toList().forEach(this::add);
  }

  /** Adds an origin. Returns false if it is a member already. */
  public boolean add(String url) {
    return add(originOf(url));
  }

  private synchronized boolean add(Origin origin) {
    requireOpen();
    return balancer.add(origin, () -> newPool(origin));
  }

  private Pool<ClientConnection> newPool(Origin origin) {
    Pool<ClientConnection> http1 = settings.newPool(settings.destinationOf(origin, true));
    ClientSettings.Destination usual = settings.destinationOf(origin, false);
    if (!usual.mayMultiplex()) {
      return http1;
    }
    Pool<ClientConnection> pool = settings.newPool(usual);
    upgradePools.put(pool, http1);
    return pool;
  }

  private void drain(Pool<ClientConnection> pool) {
    pool.drain();
    Pool<ClientConnection> forUpgrades = upgradePools.get(pool);
    if (forUpgrades != null) {
      forUpgrades.drain();
      var _ = pool.ended().thenRun(() -> upgradePools.remove(pool));
    }
  }

  /**
   * Sends an origin nothing more, and lets its requests finish. Returns false if it is not a
   * member.
   */
  public boolean remove(String url) {
    Pool<ClientConnection> pool = balancer.remove(originOf(url));
    if (pool != null) {
      drain(pool);
    }
    return pool != null;
  }

  /** See {@link TargetGroup#setAsideAfter}. */
  public Backends setAsideAfter(int failures, Duration coolDown) {
    balancer.setAsideAfter(failures, coolDown);
    return this;
  }

  /** Returns the origins that are members now. */
  public List<String> members() {
    return balancer.keys().stream().map(Origin::toString).toList();
  }

  /** Returns the members that are set aside now. */
  public List<String> membersSetAside() {
    return balancer.keysSetAside().stream().map(Origin::toString).toList();
  }

  /** Returns the state of each member's pool. */
  public List<RequestStats> stats() {
    return balancer.pools().stream().map(pool -> new RequestStats(pool.stats())).toList();
  }

  private static Origin originOf(String url) {
    Request probe = Request.get(url);
    Origin origin = probe.origin();
    if (origin == null || !probe.target().equals("/")) {
      throw new IllegalArgumentException("a backend is a scheme, a host and a port, unlike " + url);
    }
    return origin;
  }

  @Override
  Route<ClientConnection> routeOf(Request request) {
    if (request.origin() != null) {
      throw new IllegalArgumentException(
          "a request to Backends names only a path, unlike " + request);
    }
    requireOpen();
    Route<ClientConnection> members = balancer.newRoute();
    return request.extras.upgrade() == null ? members : forUpgrade(members);
  }

  private Route<ClientConnection> forUpgrade(Route<ClientConnection> members) {
    return new Route<>() {
      @Override
      public @Nullable Pool<ClientConnection> next() {
        Pool<ClientConnection> member = members.next();
        return member == null ? null : upgradePools.getOrDefault(member, member);
      }

      @Override
      public void leave(Verdict verdict) {
        members.leave(verdict);
      }
    };
  }

  private void requireOpen() {
    if (closed) {
      throw new RejectedExecutionException("the backends are closed");
    }
  }

  @Override
  int maxRedirects() {
    return 0;
  }

  @Override
  public synchronized void close() {
    closed = true;
    balancer.pools().forEach(this::drain);
  }
}

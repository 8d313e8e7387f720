package io.pollux.http.internal.client;

import io.pollux.http.internal.stream.ClientConnection;
import io.pollux.scheduler.internal.pool.Pool;
import io.pollux.scheduler.internal.pool.PoolChooser;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * A client's pool for each origin. Every method is for any thread, and finding one takes no lock.
 */
public final class OriginPools {
  private static final int FIRST_SWEEP_SIZE = 64;

  private final ClientSettings settings;
  private final Map<ClientSettings.PoolKey, Pool<ClientConnection>> pools =
      new ConcurrentHashMap<>();
  private int sweepSize = FIRST_SWEEP_SIZE;
  private volatile boolean closed;

  public OriginPools(ClientSettings settings) {
    this.settings = settings;
  }

  /** Returns a route that goes on to a second pool only if the first has been swept away. */
  public PoolChooser<ClientConnection> routeTo(ClientSettings.PoolKey to) {
    if (closed) {
      throw new RejectedExecutionException("the client is closed");
    }
    Pool<ClientConnection> known = pools.get(to);
    Pool<ClientConnection> first = known == null ? open(to) : known;
    return new PoolChooser<>() {
      private volatile @Nullable Pool<ClientConnection> last;

      @Override
      public @Nullable Pool<ClientConnection> next() {
        Pool<ClientConnection> tried = last;
        if (tried != null && (!tried.isClosed() || tried.equals(pools.get(to)))) {
          return null;
        }
        Pool<ClientConnection> found = tried == null ? first : find(to);
        last = found != null ? found : tried;
        return found;
      }
    };
  }

  /** Returns null if the client or its scheduler has closed. */
  public @Nullable Pool<ClientConnection> find(ClientSettings.PoolKey to) {
    try {
      return open(to);
    } catch (RejectedExecutionException _) {
      return null;
    }
  }

  private synchronized Pool<ClientConnection> open(ClientSettings.PoolKey to) {
    if (closed) {
      throw new RejectedExecutionException("the client is closed");
    }
    if (pools.size() >= sweepSize) {
      sweep();
    }
    return pools.computeIfAbsent(to, settings::newPool);
  }

  /** A crawler visits more origins than it could keep pools for. */
  private void sweep() {
    pools.forEach(
        (to, pool) -> {
          if (pool.isUnused()) {
            pools.remove(to);
            pool.drain();
          }
        });
    sweepSize = Math.max(FIRST_SWEEP_SIZE, 2 * pools.size());
  }

  public Collection<Pool<ClientConnection>> all() {
    return pools.values();
  }

  public void close() {
    synchronized (this) {
      closed = true;
    }
    pools.values().forEach(Pool::drain);
  }
}

package io.pollux.scheduler.internal.balance;

import io.pollux.scheduler.internal.pool.Pool;
import io.pollux.scheduler.internal.pool.PooledHandler;

/**
 * One pool of a group.
 *
 * @param key what users know it by
 * @param backup whether it serves only when no other can
 */
record Member<K, H extends PooledHandler>(
    K key, Pool<H> pool, int weight, boolean backup, Health health) {
  /** Less is better: the load for its capacity. */
  double load() {
    return pool.load() / ((double) pool.settings.maxConnections() * pool.fixedDepth * weight);
  }
}

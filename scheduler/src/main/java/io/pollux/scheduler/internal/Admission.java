package io.pollux.scheduler.internal;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds a service's unfinished requests, by number and by size. Those who find it full are given
 * their permits in turn. Every method is for any thread.
 */
public final class Admission {
  private final int maxRequests;
  private final long maxBytes;
  private final Runnable onEmpty;
  private final AtomicInteger requests = new AtomicInteger();
  private final AtomicLong bytes = new AtomicLong();
  private final Queue<Waiter> waiters = new ConcurrentLinkedQueue<>();

  /** Someone who waits for a permit. */
  public interface Waiter {
    /** Must not block or call back. Returns false if the permit is not wanted any more. */
    boolean grant();
  }

  public Admission(int maxRequests, long maxBytes, Runnable onEmpty) {
    this.maxRequests = maxRequests;
    this.maxBytes = maxBytes;
    this.onEmpty = onEmpty;
  }

  public boolean tryAcquire() {
    return waiters.isEmpty() && take();
  }

  public void await(Waiter waiter) {
    waiters.add(waiter);
    serveWaiters(); // a permit may have come back since the caller looked
  }

  /** Notes the size of a request that holds a permit. */
  public void charge(long size) {
    bytes.addAndGet(size);
  }

  public void release(long size) {
    bytes.addAndGet(-size);
    requests.decrementAndGet();
    if (!waiters.isEmpty()) {
      serveWaiters();
    }
    if (requests.get() == 0) {
      onEmpty.run();
    }
  }

  public int unfinished() {
    return requests.get();
  }

  public int waiting() {
    return waiters.size();
  }

  private boolean take() {
    for (int taken = requests.get();
        taken < maxRequests && bytes.get() < maxBytes;
        taken = requests.get()) {
      if (requests.compareAndSet(taken, taken + 1)) {
        return true;
      }
    }
    return false;
  }

  private synchronized void serveWaiters() {
    while (!waiters.isEmpty() && take()) {
      if (!waiters.remove().grant()) {
        requests.decrementAndGet();
      }
    }
  }
}

package io.pollux.scheduler.internal.balance;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * Keeps retries to a share of the requests, so that they cannot multiply an outage. For any thread.
 */
final class RetryBudget {
  private static final int REQUESTS_PER_RETRY = 5;
  private static final int FULL = 20 * REQUESTS_PER_RETRY;

  private final AtomicInteger credit = new AtomicInteger(FULL);

  void onRequest() {
    if (credit.get() < FULL) { // so that while all is well, threads share no write
      credit.incrementAndGet();
    }
  }

  boolean tryRetry() {
    return credit.getAndUpdate(
            left -> left >= REQUESTS_PER_RETRY ? left - REQUESTS_PER_RETRY : left)
        >= REQUESTS_PER_RETRY;
  }
}

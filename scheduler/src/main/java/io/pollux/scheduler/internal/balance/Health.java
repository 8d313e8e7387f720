package io.pollux.scheduler.internal.balance;

import io.pollux.scheduler.internal.pool.Route;
import org.jspecify.annotations.Nullable;

/**
 * Whether one member is set aside, and when it may be tested. Every method is for any thread, and
 * takes a lock only while the member is failing.
 */
final class Health {
  private volatile int failures;
  private long asideUntilNanos;

  /** The one request that is finding out whether it has recovered. */
  private volatile @Nullable Object trial;

  /** How many failures in a row set a member aside, and for how long. */
  record Policy(int failuresAllowed, long coolDownNanos) {}

  boolean isAside(Policy policy) {
    return failures >= policy.failuresAllowed;
  }

  /** Returns whether it is set aside, and {@code request} is the one that may test it now. */
  boolean tryBeginTrial(Object request, Policy policy) {
    return isAside(policy) && trial == null && beginTrialIfDue(request);
  }

  private synchronized boolean beginTrialIfDue(Object request) {
    if (trial != null || System.nanoTime() - asideUntilNanos < 0) {
      return false;
    }
    trial = request;
    return true;
  }

  void judge(Object request, Route.Verdict verdict, Policy policy) {
    if (failures > 0 || trial != null || verdict == Route.Verdict.FAILS) {
      record(request, verdict, policy);
    }
  }

  private synchronized void record(Object request, Route.Verdict verdict, Policy policy) {
    if (request.equals(trial)) {
      trial = null;
    }
    if (verdict == Route.Verdict.WORKS) {
      failures = 0;
    } else if (verdict == Route.Verdict.FAILS) {
      asideUntilNanos = System.nanoTime() + policy.coolDownNanos;
      failures = Math.min(failures + 1, policy.failuresAllowed);
    }
  }
}

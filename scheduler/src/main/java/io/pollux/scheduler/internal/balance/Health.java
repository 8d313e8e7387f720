package io.pollux.scheduler.internal.balance;

import io.pollux.scheduler.internal.pool.PoolChooser;
import org.jspecify.annotations.Nullable;

/**
 * Whether one member is set aside, and when it may be tested. Every method is for any thread, and
 * takes a lock only while the member is failing.
 */
final class Health {
  /** What a member that has just come back takes of its share. */
  private static final double FIRST_SHARE = 0.1;

  private volatile int failures;
  private volatile boolean failsChecks;
  private volatile long asideUntilNanos;
  private volatile long backSinceNanos;
  private volatile boolean warming;

  /** The one request that is finding out whether it has recovered. */
  private volatile @Nullable Object trial;

  /**
   * How many failures in a row set a member aside and for how long, and how slowly it comes back.
   */
  record Policy(int failureThreshold, long coolDownNanos, long slowStartNanos) {}

  boolean isAside(Policy policy) {
    return failures >= policy.failureThreshold || failsChecks;
  }

  /** Returns whether a request may test it now. One that fails its checks is left to those. */
  boolean isDueForTrial() {
    return trial == null && !failsChecks && System.nanoTime() - asideUntilNanos >= 0;
  }

  synchronized boolean tryBeginTrial(Object request) {
    boolean due = isDueForTrial();
    trial = due ? request : trial;
    return due;
  }

  /** Returns how much of its share it takes now, up to 1. */
  double share(Policy policy) {
    if (!warming) {
      return 1;
    }
    double part = (double) (System.nanoTime() - backSinceNanos) / policy.slowStartNanos;
    warming = part < 1;
    return warming ? Math.max(FIRST_SHARE, part) : 1;
  }

  /** Returns whether that has set it aside, or brought it back. */
  boolean judge(Object request, PoolChooser.Verdict verdict, Policy policy) {
    return (failures > 0 || trial != null || verdict == PoolChooser.Verdict.FAILS)
        && record(request, verdict, policy);
  }

  private synchronized boolean record(Object request, PoolChooser.Verdict verdict, Policy policy) {
    boolean wasAside = isAside(policy);
    if (request.equals(trial)) {
      trial = null;
    }
    if (verdict == PoolChooser.Verdict.WORKS) {
      failures = 0;
    } else if (verdict == PoolChooser.Verdict.FAILS) {
      asideUntilNanos = System.nanoTime() + policy.coolDownNanos;
      failures = Math.min(failures, Integer.MAX_VALUE - 1) + 1;
    }
    return noteChange(wasAside, policy);
  }

  /**
   * Like {@link #judge}, for a check. Passing forgives only the failures of an outage that checks
   * have seen.
   */
  synchronized boolean judgeCheck(boolean passed, Policy policy) {
    boolean wasAside = isAside(policy);
    failures = passed && failsChecks ? 0 : failures;
    failsChecks = !passed;
    return noteChange(wasAside, policy);
  }

  private boolean noteChange(boolean wasAside, Policy policy) {
    if (wasAside && !isAside(policy)) {
      backSinceNanos = System.nanoTime();
      warming = policy.slowStartNanos > 0;
    }
    return wasAside != isAside(policy);
  }
}

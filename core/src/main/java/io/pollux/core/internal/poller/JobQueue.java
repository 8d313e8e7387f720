package io.pollux.core.internal.poller;

import java.util.ArrayDeque;

/** Jobs that wait for one phase of the turn. Those added during a pass wait for the next pass. */
public final class JobQueue {
  private static final int JOBS_PER_PASS_MAX = 1024;

  private final ArrayDeque<Runnable> jobs = new ArrayDeque<>();

  /** A job that throws ends the loop: wrap user code in {@link Loop#runCallback}. */
  public void add(Runnable job) {
    jobs.add(job);
  }

  boolean isEmpty() {
    return jobs.isEmpty();
  }

  /** Returns whether any job ran. */
  boolean run() {
    int count = Math.min(jobs.size(), JOBS_PER_PASS_MAX);
    for (int i = 0; i < count; i++) {
      jobs.remove().run();
    }
    return count > 0;
  }
}

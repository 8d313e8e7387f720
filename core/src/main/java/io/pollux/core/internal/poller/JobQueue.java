package io.pollux.core.internal.poller;

import java.util.ArrayDeque;

/** Jobs that wait for one phase of the turn. Those added during a pass wait for the next pass. */
public final class JobQueue {

  private final ArrayDeque<Runnable> jobs = new ArrayDeque<>();

  private final int budget;
  private final Runnable onWork;

  JobQueue(int budget, Runnable onWork) {
    this.budget = budget;
    this.onWork = onWork;
  }

  /** A job that throws ends the loop: wrap user code in {@link Loop#runCallback}. */
  public void add(Runnable job) {
    jobs.add(job);
    onWork.run();
  }

  void clear() {
    jobs.clear();
  }

  boolean isEmpty() {
    return jobs.isEmpty();
  }

  /** Returns whether any job ran. */
  boolean run() {
    int count = Math.min(jobs.size(), budget);
    for (int i = 0; i < count; i++) {
      jobs.remove().run();
    }
    return count > 0;
  }
}

package io.pollux.scheduler.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * Takes jobs off the loops. Those of one turn are handed over together, since waking a thread costs
 * more than most jobs do.
 */
final class HandlerQueue implements Executor {
  private final LoopContexts contexts;
  private final Executor threads;
  private final Runnable gate;
  private final List<List<Runnable>> gathered;

  /** {@code gate} may block between two jobs, and meanwhile the rest take no threads. */
  HandlerQueue(LoopContexts contexts, Executor threads, Runnable gate) {
    this.gate = gate;
    this.contexts = contexts;
    this.threads = threads;
    gathered = Stream.<List<Runnable>>generate(ArrayList::new).limit(contexts.size()).toList();
  }

  /** Any thread. The job must not throw. */
  @Override
  public void execute(Runnable job) {
    LoopContext context = contexts.current();
    if (context == null) {
      threads.execute(job);
      return;
    }
    List<Runnable> jobs = gathered.get(context.index);
    jobs.add(job);
    if (jobs.size() == 1) {
      try {
        context.loop.immediate(() -> handOver(jobs));
      } catch (RejectedExecutionException _) {
        handOver(jobs); // the loop is stopping, and this is its last turn
      }
    }
  }

  private void handOver(List<Runnable> jobs) {
    Relay relay = new Relay(jobs.toArray(Runnable[]::new));
    jobs.clear();
    relay.addRunner();
  }

  /**
   * Runs a batch on as few threads as keep it moving. While jobs are left, one spare runner is
   * always queued, which takes over if the others block or a processor is free.
   */
  private final class Relay implements Runnable {
    private final Runnable[] jobs;
    private final AtomicInteger next = new AtomicInteger();
    private final AtomicBoolean spareQueued = new AtomicBoolean();

    Relay(Runnable[] jobs) {
      this.jobs = jobs;
    }

    void addRunner() {
      if (!spareQueued.get() && spareQueued.compareAndSet(false, true)) {
        try {
          threads.execute(this);
        } catch (RejectedExecutionException _) {
          Thread.startVirtualThread(this); // the scheduler has closed, and some jobs tell of an end
        }
      }
    }

    @Override
    public void run() {
      spareQueued.set(false);
      for (int i = next.getAndIncrement(); i < jobs.length; i = next.getAndIncrement()) {
        if (i + 1 < jobs.length) {
          addRunner();
        }
        Runnable job = jobs[i];
        jobs[i] = Relay::finished; // or one slow job would keep every message of its batch
        job.run();
        var _ = Thread.interrupted(); // it was meant for that job
        gate.run();
      }
    }

    private static void finished() {}
  }
}

package io.pollux.scheduler.internal;

import static java.util.Objects.requireNonNull;

import io.pollux.core.internal.control.Threads;
import io.pollux.scheduler.Scheduler;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A scheduler that starts on first use, once. A start that fails can be tried again. */
public final class Global {
  /** Unlike a monitor, it does not pin the virtual threads that wait for the start. */
  private final ReentrantLock lock = new ReentrantLock();

  private final Function<Scheduler.Builder, RunningScheduler> starter;
  private Consumer<Scheduler.Builder> settings = _ -> {};
  private volatile @Nullable RunningScheduler scheduler;

  /** {@code starter} starts a scheduler that cannot be closed. */
  public Global(Function<Scheduler.Builder, RunningScheduler> starter) {
    this.starter = starter;
  }

  public Scheduler get() {
    Scheduler started = scheduler;
    return started != null ? started : start();
  }

  public boolean isStarted() {
    return scheduler != null;
  }

  public void configure(Consumer<Scheduler.Builder> next) {
    lock.lock();
    try {
      if (isStarted()) {
        throw new IllegalStateException(
            "the global scheduler has started: configure it before its first use");
      }
      settings = requireNonNull(next, "settings");
    } finally {
      lock.unlock();
    }
  }

  private Scheduler start() {
    lock.lock();
    try {
      RunningScheduler started = scheduler;
      if (started == null) {
        ThreadFactory daemons =
            Threads.isolated(Thread.ofPlatform().name("pollux-global-", 0).daemon());
        Scheduler.Builder builder =
            Scheduler.builder().loopOptions(options -> options.threadFactory(daemons));
        settings.accept(builder);
        started = starter.apply(builder);
        ExitHook.add(started.closer, started.communicator);
        scheduler = started;
      }
      return started;
    } finally {
      lock.unlock();
    }
  }
}

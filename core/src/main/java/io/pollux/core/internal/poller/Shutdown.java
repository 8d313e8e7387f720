package io.pollux.core.internal.poller;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * Ends a set of loops together. All stop accepting; then each finishes its connections; then all
 * terminate. None ends early, since work on one loop may need another until the last moment.
 */
public final class Shutdown {
  private final List<Loop> loops;
  private final AtomicBoolean begun = new AtomicBoolean();

  public Shutdown(List<Loop> loops) {
    this.loops = List.copyOf(loops);
  }

  /** Any thread. Returns a future for the end of all the loops. */
  public CompletableFuture<Void> endAllIfOneFails(Duration timeout) {
    CompletableFuture<?>[] ends = new CompletableFuture<?>[loops.size()];
    for (int i = 0; i < ends.length; i++) {
      ends[i] = loops.get(i).termination().whenComplete((_, _) -> begin(Clock.after(timeout)));
    }
    return CompletableFuture.allOf(ends);
  }

  /** Any thread. A later call can bring the deadline forward. */
  public void begin(long deadlineNanos) {
    onEach(loop -> loop.timers.set(Alarm.of(loop::requestTermination), deadlineNanos), () -> {});
    if (begun.getAndSet(true)) {
      return;
    }
    // Draining is watched only after every listener has closed: a connection accepted on one loop
    // may still be on its way to another.
    Runnable stoppedAccepting = afterAll(this::awaitDrained);
    onEach(
        loop -> {
          loop.drain();
          stoppedAccepting.run();
        },
        stoppedAccepting);
  }

  private void awaitDrained() {
    Runnable drained = afterAll(() -> onEach(Loop::requestTermination, () -> {}));
    onEach(loop -> loop.whenDrained(drained), drained);
  }

  private void onEach(Consumer<Loop> step, Runnable ifStopped) {
    for (Loop loop : loops) {
      if (!loop.post(() -> step.accept(loop))) {
        ifStopped.run();
      }
    }
  }

  /** Returns something for each loop to run once; the last to do so runs {@code action}. */
  private Runnable afterAll(Runnable action) {
    AtomicInteger remaining = new AtomicInteger(loops.size());
    return () -> {
      if (remaining.decrementAndGet() == 0) {
        action.run();
      }
    };
  }
}

package io.pollux.scheduler.internal.balance;

import io.pollux.core.Timer;
import io.pollux.scheduler.internal.Communicator;
import io.pollux.scheduler.internal.LoopContext;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * A task of a group's that runs now and then once a period, until the group or its scheduler is
 * closed.
 */
final class Periodic {
  private final CompletableFuture<Void> stopped;

  Periodic(
      Communicator communicator,
      Duration period,
      CompletableFuture<Void> groupClosed,
      Runnable task) {
    LoopContext context = communicator.contexts.next();
    stopped = communicator.newPending(context);
    Timer timer = context.loop.scheduleAtFixedRate(Duration.ZERO, period, task);
    context.post(timer::unref);
    var _ = stopped.whenComplete((_, _) -> timer.cancel());
    var _ = groupClosed.acceptEither(stopped, stopped::complete);
  }

  void stop() {
    stopped.complete(null);
  }
}

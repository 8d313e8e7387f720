package io.pollux.core.internal.poller;

import static io.pollux.core.internal.sys.Sys.DESCRIPTORS;

import io.pollux.core.internal.sys.Errno;
import io.pollux.core.internal.sys.PollSet;
import java.io.IOException;

/**
 * A timer that keeps the epoll descriptor readable whenever a loop that a host drives has work
 * between turns. Sockets do that by themselves. Timers do it by this timerfd, and all else by the
 * wake-up.
 */
final class Backend extends Operation {
  private final Wakeup wakeup;
  private final TimerHeap timers;
  private long armedNanos = Clock.NEVER;
  private boolean betweenTurns;

  Backend(Poller poller, Wakeup wakeup, TimerHeap timers) throws IOException {
    super(Errno.check(DESCRIPTORS.openTimer(), "timerfd_create"));
    this.wakeup = wakeup;
    this.timers = timers;
    referenced = false;
    try {
      Errno.check(
          DESCRIPTORS.disarmTimer(fd), "timerfd_settime"); // refused later, it would lose timers
      poller.add(this, PollSet.READABLE | PollSet.EDGE); // so it never needs reading
    } catch (IOException e) {
      DESCRIPTORS.close(fd);
      throw e;
    }
  }

  void beforeTurns() {
    betweenTurns = false;
    wakeup.afterSleep();
  }

  /** To other threads the loop is asleep from now on. Look for work only after this. */
  void afterTurns() {
    betweenTurns = true;
    wakeup.beforeSleep();
    onNextDeadlineChanged();
  }

  void onWork() {
    if (betweenTurns) {
      wakeup.signal();
    }
  }

  void onNextDeadlineChanged() {
    long deadline = timers.nextDeadline();
    if (!betweenTurns) {
      return;
    }
    long delay = deadline - Clock.now();
    // One that has passed is armed anew: its event may be used up, by a turn that ran out of
    // budget.
    if (deadline != armedNanos || delay <= 0) {
      armedNanos = deadline;
      var _ =
          deadline == Clock.NEVER ? DESCRIPTORS.disarmTimer(fd) : DESCRIPTORS.armTimer(fd, delay);
    }
  }

  @Override
  protected void onReady(int events) {}

  @Override
  protected void stop() {
    betweenTurns = false;
  }
}

package io.pollux.core.internal.poller;

/** An entry of the {@link TimerHeap}. It keeps its loop alive only if it is also opened there. */
public abstract class Alarm extends Resource {
  static final int NOT_SET = -1;

  int heapIndex = NOT_SET;
  long deadlineNanos;
  long sequence;

  /** Returns an alarm that runs {@code action}. */
  public static Alarm of(Runnable action) {
    return new Alarm() {
      @Override
      protected void fire() {
        action.run();
      }
    };
  }

  /** Returns when this will fire: {@link Clock#NEVER} if it is not in the heap. */
  public final long deadline() {
    return heapIndex == NOT_SET ? Clock.NEVER : deadlineNanos;
  }

  /** The deadline has passed, and this alarm has left the heap. */
  protected abstract void fire();

  @Override
  protected void stop() {}
}

package io.pollux.stress;

import io.pollux.core.EventLoop;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/**
 * Lines up two actors on something that the first makes. A loop belongs to its thread and holds
 * descriptors, so it cannot be made ahead in each of jcstress's thousands of states.
 */
public final class Race<T> {
  private static final ThreadLocal<EventLoop> LOOPS = ThreadLocal.withInitial(EventLoop::create);

  private volatile T subject;
  private volatile boolean joined;
  private volatile boolean finished;

  /** Returns the calling actor's own loop, which lasts as long as its thread. */
  public static EventLoop loop() {
    return LOOPS.get();
  }

  /** First actor: hands over the subject, and returns about when the second begins on it. */
  public void start(T made) {
    subject = made;
    while (!joined) {
      Thread.onSpinWait();
    }
    stagger();
  }

  /** Second actor: runs {@code move} on the subject. */
  public void join(Consumer<T> move) {
    while (subject == null) {
      Thread.onSpinWait();
    }
    joined = true;
    stagger();
    try {
      move.accept(subject);
    } finally {
      finished = true;
    }
  }

  /** First actor: returns when the second's move has. */
  public void awaitOther() {
    while (!finished) {
      Thread.onSpinWait();
    }
  }

  /** Delays by nanoseconds or by tens of microseconds, so that every overlap gets its turn. */
  private static void stagger() {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    for (int spins = random.nextInt(1 << random.nextInt(12)); spins > 0; spins--) {
      Thread.onSpinWait();
    }
  }
}

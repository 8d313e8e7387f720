package io.pollux.scheduler.internal;

import io.pollux.core.EventLoop;
import java.time.Duration;

/** Drains a scheduler's services when the JVM exits. Its clients go on, for the other hooks. */
public final class ExitHook extends Thread {
  /** For a drain that may be waiting for the very thread that is exiting, which never returns. */
  private static final Duration SHORT_TIMEOUT = Duration.ofSeconds(1);

  private final Closer closer;
  private Duration timeout;

  private ExitHook(Closer closer, Duration timeout) {
    super("pollux-exit");
    this.closer = closer;
    this.timeout = timeout;
  }

  public static void add(Closer closer, Duration timeout) {
    try {
      Runtime.getRuntime().addShutdownHook(new ExitHook(closer, timeout));
    } catch (IllegalStateException _) {
      // Another hook is the scheduler's first user, and ends what it starts.
    }
  }

  /** The JVM starts its hooks on the thread that is exiting. */
  @Override
  public void start() {
    Thread exiting = Thread.currentThread();
    boolean mayBeHandler =
        EventLoop.inCallback() || exiting.isVirtual() || exiting.getName().startsWith("pollux-");
    if (mayBeHandler && SHORT_TIMEOUT.compareTo(timeout) < 0) {
      timeout = SHORT_TIMEOUT;
    }
    super.start();
  }

  @Override
  public void run() {
    try {
      closer.endServices(timeout);
    } catch (InterruptedException _) {
      interrupt();
    }
  }
}

package io.pollux.scheduler.internal;

import java.time.Duration;

/** Drains a scheduler's services when the JVM exits. Its clients go on, for the other hooks. */
public final class ExitHook extends Thread {
  /** For a drain that may be waiting for the very thread that is exiting, which never returns. */
  private static final Duration SHORT_TIMEOUT = Duration.ofSeconds(1);

  private final Closer closer;
  private final Communicator communicator;
  private Duration timeout;

  private ExitHook(Closer closer, Communicator communicator) {
    super("pollux-exit");
    this.closer = closer;
    this.communicator = communicator;
    timeout = communicator.shutdownTimeout;
  }

  public static void add(Closer closer, Communicator communicator) {
    try {
      ExitHook hook = new ExitHook(closer, communicator);
      Runtime.getRuntime().addShutdownHook(hook);
      var _ = closer.ended.whenComplete((_, _) -> Runtime.getRuntime().removeShutdownHook(hook));
    } catch (IllegalStateException _) {
      // Another hook is the scheduler's first user, and ends what it starts.
    }
  }

  /** The JVM starts its hooks on the thread that is exiting. */
  @Override
  public void start() {
    // Bodies and forms have virtual threads of their own, which the communicator does not know.
    boolean mayBeHandler = communicator.mayBeAwaitedByDrain() || Thread.currentThread().isVirtual();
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

package io.pollux.core.internal.poller;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Writes to the logger {@code io.pollux}, and to standard error once the JVM is exiting: {@code
 * java.util.logging} and others close their handlers in hooks of their own, while servers drain.
 */
final class SystemLog implements ErrorLog.Sink {
  private static final Duration PERIOD = Duration.ofSeconds(10);

  /** A flood of repeats reads this, which is cheaper than asking the JVM. */
  private volatile boolean exiting;

  @Override
  public void write(String text, @Nullable Throwable cause) {
    if (!Attendance.isJvmExiting()) {
      System.getLogger("io.pollux").log(System.Logger.Level.WARNING, text, cause);
    }
    if (Attendance.isJvmExiting()) { // asked again, since the exit may have overtaken the logger
      StringWriter entry = new StringWriter();
      entry.write(Instant.now() + " io.pollux WARNING: " + text + "\n");
      if (cause != null) {
        cause.printStackTrace(new PrintWriter(entry));
      }
      System.err.print(entry);
    }
  }

  @Override
  public void beginPeriod(Runnable end) {
    Thread atExit =
        Thread.ofPlatform()
            .name("pollux-log")
            .unstarted(
                () -> {
                  exiting = true;
                  end.run();
                });
    try {
      Runtime.getRuntime().addShutdownHook(atExit);
    } catch (IllegalStateException _) {
      exiting = true;
    }
    Thread.ofVirtual().name("pollux-log").start(() -> endPeriod(end, atExit));
  }

  private static void endPeriod(Runnable end, Thread atExit) {
    try {
      Thread.sleep(PERIOD);
      end.run();
      Runtime.getRuntime().removeShutdownHook(atExit);
    } catch (InterruptedException | IllegalStateException _) {
      // The hook stays, or is running, and logs what is left.
    }
  }

  @Override
  public boolean isExiting() {
    return exiting;
  }
}

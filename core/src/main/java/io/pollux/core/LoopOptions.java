package io.pollux.core;

import static java.util.Objects.requireNonNull;

import io.pollux.core.internal.io.IoPath;
import io.pollux.core.internal.io.SocketIo;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.ThreadFactory;
import java.util.function.BiConsumer;

/** Settings of an {@link EventLoop} or a {@link LoopGroup}. Immutable. */
public final class LoopOptions {
  private static final ThreadFactory DEFAULT_THREADS =
      Thread.ofPlatform().name("pollux-loop-", 0).daemon(false).factory();
  private static final LoopOptions DEFAULTS = builder().build();

  final long bufferBudgetBytes;
  final int workPerPhase;
  final Duration shutdownTimeout;
  final BiConsumer<String, Throwable> errorHandler;
  final ThreadFactory threadFactory;
  final IoFactory io;

  /** Where tests choose an I/O path, or put faults in one. */
  interface IoFactory {
    SocketIo open() throws IOException;
  }

  private LoopOptions(Builder builder) {
    bufferBudgetBytes = builder.bufferBudgetBytes;
    workPerPhase = builder.workPerPhase;
    shutdownTimeout = builder.shutdownTimeout;
    errorHandler = builder.errorHandler;
    threadFactory = builder.threadFactory;
    io = builder.io;
  }

  /** Returns the options with every setting at its default. */
  public static LoopOptions defaults() {
    return DEFAULTS;
  }

  /** Returns a builder that starts from the defaults. */
  public static Builder builder() {
    return new Builder();
  }

  /** Builds {@link LoopOptions}. For one thread at a time. */
  public static final class Builder {
    private long bufferBudgetBytes = Runtime.getRuntime().maxMemory() / 4;
    private int workPerPhase = 1024;
    private Duration shutdownTimeout = Duration.ofSeconds(30);
    private BiConsumer<String, Throwable> errorHandler =
        (what, cause) -> System.getLogger("io.pollux").log(Level.WARNING, what, cause);
    private ThreadFactory threadFactory = DEFAULT_THREADS;
    private IoFactory io = () -> IoPath.fromSystemProperty().open();

    private Builder() {}

    /**
     * Sets how much heap all connections together may hold in unread input and unsent output. A
     * group's loops get equal shares. A loop over its share closes the connection that has held
     * bytes up for longest. Default: a quarter of the maximum heap.
     */
    public Builder bufferBudgetBytes(long bytes) {
      bufferBudgetBytes = Arguments.positive(bytes, "bufferBudgetBytes");
      return this;
    }

    /**
     * Sets how many tasks, ready sockets, immediates, closes or timers one turn takes of each. The
     * rest wait for the next turn, so a lower budget lets a host get on with its own work sooner.
     * Default: 1,024, and never more than 256 sockets.
     */
    public Builder workPerPhase(int items) {
      workPerPhase = Arguments.positive(items, "workPerPhase");
      return this;
    }

    /** Sets how long {@code close()} lets connections finish. Default: 30 seconds. */
    public Builder shutdownTimeout(Duration timeout) {
      shutdownTimeout = requireNonNull(timeout, "timeout");
      return this;
    }

    /**
     * Sets who hears of errors that have no caller to go to, such as an exception from a callback.
     * It gets what happened and the cause, usually on a loop's thread. Default: a warning on the
     * {@link System.Logger} named {@code io.pollux}.
     */
    public Builder onError(BiConsumer<String, Throwable> handler) {
      errorHandler = requireNonNull(handler, "handler");
      return this;
    }

    /**
     * Sets where a group gets its threads, which must be platform threads. Default: threads named
     * {@code pollux-loop-N} that keep the JVM alive.
     */
    public Builder threadFactory(ThreadFactory factory) {
      threadFactory = requireNonNull(factory, "factory");
      return this;
    }

    Builder io(IoFactory factory) {
      io = factory;
      return this;
    }

    /** Returns the options. */
    public LoopOptions build() {
      return new LoopOptions(this);
    }
  }
}

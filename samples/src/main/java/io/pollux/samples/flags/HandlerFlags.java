package io.pollux.samples.flags;

import io.pollux.scheduler.Handlers;
import picocli.CommandLine.Option;

/** The flag that says where a sample's handlers run. */
public final class HandlerFlags {
  enum Mode {
    LOOP,
    POOL,
    VIRTUAL
  }

  @Option(
      names = "--handlers",
      paramLabel = "loop|pool|virtual",
      description = "Where handlers run (default: loop).")
  Mode mode = Mode.LOOP;

  public Handlers choice() {
    return switch (mode) {
      case LOOP -> Handlers.onLoop();
      case POOL -> Handlers.pool(Runtime.getRuntime().availableProcessors());
      case VIRTUAL -> Handlers.virtualThreads();
    };
  }
}

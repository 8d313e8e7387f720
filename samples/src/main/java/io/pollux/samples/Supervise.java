package io.pollux.samples;

import static java.util.Objects.requireNonNull;

import io.pollux.core.ChildProcess;
import io.pollux.core.Connection;
import io.pollux.core.EventLoop;
import io.pollux.core.FileWatch;
import io.pollux.core.HandlerFactory;
import io.pollux.core.Signal;
import io.pollux.core.Stdio;
import io.pollux.core.Streams;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A child process, its pipes, signals and a file watch, all on one thread. */
@Command(
    name = "supervise",
    description =
        "Runs a command, and restarts it when it dies, on SIGHUP, or when a path changes.")
final class Supervise implements Callable<Integer> {
  private static final Duration GRACE_PERIOD = Duration.ofSeconds(5);

  /** So that a command which dies at once is not started in a tight loop. */
  private static final Duration PAUSE = Duration.ofMillis(250);

  @Option(names = "--watch", paramLabel = "PATH", description = "A file or a tree to watch.")
  @Nullable Path watched;

  @Parameters(arity = "1..*", paramLabel = "COMMAND", description = "A program and its arguments.")
  List<String> command = List.of();

  private @Nullable ChildProcess child;

  /** Whether the next child is on its way, so that a further cause needs no restart of its own. */
  private boolean restarting;

  private boolean ending;

  @Override
  public Integer call() throws IOException {
    try (EventLoop loop = EventLoop.create()) {
      Signal.HUP.listen(loop, () -> restart(loop, "SIGHUP"));
      Signal.TERM.listen(loop, () -> end(loop));
      Signal.INT.listen(loop, () -> end(loop));
      if (watched != null) {
        FileWatch.builder(watched)
            .recursive(true)
            .coalesce(Duration.ofMillis(100))
            .start(loop, (_, _) -> restart(loop, watched + " has changed"));
      }
      start(loop);
      loop.run();
    }
    return 0;
  }

  private void start(EventLoop loop) throws IOException {
    ChildProcess started =
        ChildProcess.builder(command)
            .stdout(copyTo(handlers -> Streams.standardOutput(loop, handlers)))
            .stderr(copyTo(handlers -> Streams.standardError(loop, handlers)))
            .ownGroup(true)
            .start(loop);
    child = started;
    restarting = false;
    var _ = started.exit().thenAccept(exit -> restart(loop, "it has ended with " + exit));
  }

  /** A slow reader of our output slows the child, and not the loop. */
  private static Stdio copyTo(Function<HandlerFactory, CompletableFuture<Connection>> sinks) {
    return Stdio.pipe(
        source -> {
          source.pause();
          var _ = sinks.apply(_ -> _ -> {}).thenCompose(sink -> Connection.pipe(source, sink));
          return _ -> {};
        });
  }

  private void restart(EventLoop loop, String cause) {
    if (!restarting && !ending) {
      restarting = true;
      System.err.println("restarting: " + cause);
      var _ = requireNonNull(child).stop(GRACE_PERIOD).thenRun(() -> startLater(loop));
    }
  }

  private void startLater(EventLoop loop) {
    loop.schedule(
        PAUSE,
        () -> {
          try {
            if (!ending) {
              start(loop);
            }
          } catch (IOException e) {
            System.err.println(e.getMessage()); // it may be in the middle of a build
            startLater(loop);
          }
        });
  }

  /** A shutdown asks children to end, waits for their output, and kills them at its deadline. */
  private void end(EventLoop loop) {
    ending = true;
    var _ = loop.shutdown(GRACE_PERIOD);
  }
}

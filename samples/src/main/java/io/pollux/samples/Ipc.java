package io.pollux.samples;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pollux.core.ChildProcess;
import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.EventLoop;
import io.pollux.core.Listener;
import io.pollux.core.Output;
import io.pollux.core.UnixAbstractAddress;
import io.pollux.samples.flags.ServerFlags;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** A parent that hands jobs to worker processes over a Unix socket, and replaces those that die. */
@Command(name = "ipc", description = "Runs worker processes, and replaces any that dies.")
final class Ipc implements Callable<Integer> {
  private static final Duration PAUSE = Duration.ofMillis(500);

  private final Map<Long, ChildProcess> children = new HashMap<>();
  private final Deque<Connection> idle = new ArrayDeque<>();
  private final UnixAbstractAddress address =
      UnixAbstractAddress.of("pollux-ipc-" + UUID.randomUUID());
  private long nextJob = 1;

  @Option(
      names = "--workers",
      description = "How many to keep running (default: ${DEFAULT-VALUE}).")
  int workers = 2;

  @Option(names = "--worker-of", hidden = true)
  @Nullable String parent;

  @Override
  public Integer call() throws Exception {
    if (workers < 1) {
      throw new IllegalArgumentException("--workers must be at least 1, not " + workers);
    }
    try (EventLoop loop = EventLoop.create()) {
      if (parent == null) {
        supervise(loop);
      } else {
        work(loop, parent);
      }
    }
    return 0;
  }

  /** Squares numbers until the parent has gone, which leaves the loop with nothing to wait for. */
  private static void work(EventLoop loop, String parent) {
    var connected =
        loop.connect(
            UnixAbstractAddress.of(parent),
            connection ->
                input -> {
                  if (input.available() >= Long.BYTES) {
                    long job = input.readLong();
                    connection.write(job + " squared is " + job * job + "\n");
                  }
                });
    loop.run();
    connected.join();
  }

  private void supervise(EventLoop loop) throws IOException {
    Listener listener = loop.listen(address, this::welcome);
    ServerFlags.announce(address, () -> loop.shutdown(Duration.ofSeconds(5)).join());
    loop.scheduleAtFixedRate(
        Duration.ZERO,
        PAUSE,
        () -> {
          // On a timer, so that workers which die at once are not started in a tight loop.
          children.values().removeIf(child -> !child.isOpen());
          while (listener.isOpen() && children.size() < workers) {
            spawn(loop);
          }
          if (!idle.isEmpty()) {
            idle.remove().write(new Output().writeLong(nextJob++));
          }
        });
    loop.run();
  }

  private void spawn(EventLoop loop) {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    try {
      ChildProcess child =
          ChildProcess.builder(
                  java,
                  "--enable-native-access=ALL-UNNAMED",
                  "-cp",
                  System.getProperty("java.class.path"),
                  Samples.class.getName(),
                  "ipc",
                  "--worker-of",
                  new String(address.name(), UTF_8))
              .start(loop);
      children.put(child.pid(), child);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Anyone can connect to an abstract name, so the kernel is asked who this is. */
  private ConnectionHandler welcome(Connection worker) throws IOException {
    long pid = worker.peerCredentials().pid();
    ChildProcess child = children.get(pid);
    if (child == null) {
      throw new IOException("process " + pid + " is not one of the workers");
    }
    System.out.println("worker " + pid + " is ready");
    idle.add(worker);
    var _ =
        worker
            .closed()
            .whenComplete(
                (_, _) -> {
                  System.out.println("worker " + pid + " has gone");
                  idle.remove(worker);
                  child.close();
                });
    return input -> {
      String result = input.readLine();
      if (result != null) {
        System.out.println("worker " + pid + ": " + result);
        idle.add(worker);
      }
    };
  }
}

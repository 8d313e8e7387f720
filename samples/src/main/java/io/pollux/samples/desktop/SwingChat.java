package io.pollux.samples.desktop;

import static java.util.Objects.requireNonNull;

import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.ConnectionOptions;
import io.pollux.core.Embedding;
import io.pollux.core.EventLoop;
import io.pollux.core.Listener;
import io.pollux.core.ListenerOptions;
import io.pollux.samples.flags.ServerFlags;
import java.awt.EventQueue;
import java.awt.GraphicsEnvironment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * A chat room with a window. Socket callbacks run on Swing's thread, so nothing here needs a lock.
 */
@Command(
    name = "swing-chat",
    description = "Hosts a chat room in a window; guests use nc, or --to.")
public final class SwingChat implements Callable<Integer> {
  private static final ConnectionOptions SHORT_LINES =
      ConnectionOptions.builder().maxInputBytes(64 * 1024).build();

  private final Set<Connection> others = new LinkedHashSet<>();
  private @Nullable ChatWindow window;

  @Mixin ServerFlags server = new ServerFlags();

  @Option(names = "--to", paramLabel = "HOST:PORT", description = "Join this room instead.")
  @Nullable InetSocketAddress room;

  @Option(names = "--name", description = "What to call yourself (default: ${DEFAULT-VALUE}).")
  String name = "me";

  @Override
  public Integer call() throws Exception {
    if (GraphicsEnvironment.isHeadless()) {
      throw new IllegalStateException("swing-chat needs a display: set DISPLAY, or use xvfb-run");
    }
    EventLoop loop = EventLoop.create();
    Embedding.attach(loop, EventQueue::invokeLater, EventQueue::isDispatchThread);
    EventQueue.invokeAndWait(
        () -> window = new ChatWindow(text -> say(name + ": " + text, null), loop::close));
    if (room == null) {
      Listener listener =
          loop.listen(
              server.address(),
              ListenerOptions.builder().connections(SHORT_LINES).build(),
              this::greet);
      loop.execute(() -> show("Guests can join on port " + listener.port() + "."));
      ServerFlags.announce(listener.address(), () -> loop.shutdown(Duration.ofSeconds(2)).join());
    } else {
      loop.connect(
              new InetSocketAddress(room.getHostString(), room.getPort()), SHORT_LINES, this::greet)
          .get();
    }
    loop.termination().get();
    return 0;
  }

  private ConnectionHandler greet(Connection other) {
    others.add(other);
    show("Connected: " + other);
    var _ =
        other
            .closed()
            .whenComplete(
                (_, _) -> {
                  others.remove(other);
                  show("Gone: " + other);
                });
    return input -> {
      String line = input.readLine();
      if (line != null) {
        say(line, other);
      }
    };
  }

  private void say(String line, @Nullable Connection from) {
    show(line);
    others.stream().filter(other -> !other.equals(from)).forEach(other -> other.write(line + "\n"));
  }

  private void show(String line) {
    requireNonNull(window).show(line);
  }
}

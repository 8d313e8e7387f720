package io.pollux.samples.desktop;

import io.pollux.core.EventLoop;
import io.pollux.core.Listener;
import io.pollux.samples.flags.ServerFlags;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** An echo server inside GLib's main loop, as a GTK program would have it: no thread is added. */
@Command(name = "glib-echo", description = "Echoes bytes, driven by GLib's main loop.")
public final class GlibEcho implements Callable<Integer> {
  @Mixin ServerFlags server = new ServerFlags();

  @Override
  public Integer call() throws Exception {
    Glib glib = new Glib();
    try (EventLoop loop = EventLoop.create()) {
      Listener listener =
          loop.listen(server.address(), connection -> input -> connection.write(input));
      CompletableFuture<Void> ended = loop.termination();
      glib.watch(
          loop.backendFd(),
          () -> {
            loop.runNoWait();
            return !ended.isDone();
          });
      ServerFlags.announce(listener.address(), () -> loop.shutdown(Duration.ofSeconds(30)).join());
      while (!ended.isDone()) {
        glib.iterate(true);
      }
    }
    return 0;
  }
}

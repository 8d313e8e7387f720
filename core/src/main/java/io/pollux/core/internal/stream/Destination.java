package io.pollux.core.internal.stream;

import io.pollux.core.internal.poller.Loop;
import io.pollux.linux.Descriptors;
import io.pollux.linux.Errno;
import io.pollux.linux.Sockets;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.Consumer;

/** A loop, and how to start a socket on it that is connected already. */
public record Destination(Transport transport, Consumer<StreamSocket> starter) {
  /** Any thread. Opens two Unix sockets that are connected to each other. */
  public static void pair(Destination near, Destination far, StreamSettings settings)
      throws IOException {
    int[] fds = new int[2];
    Errno.check(Sockets.pair(fds), "socketpair");
    try {
      settings.socket().applyTo(fds[0], Sockets.AF_UNIX);
      settings.socket().applyTo(fds[1], Sockets.AF_UNIX);
    } catch (IOException e) {
      Arrays.stream(fds).forEach(Descriptors::close);
      throw e;
    }
    byte[] unnamed = {Sockets.AF_UNIX, 0};
    if (!far.post(fds[1], new SocketContext(settings, unnamed, null, () -> {}), unnamed)) {
      Descriptors.close(fds[0]);
      throw Loop.stopped();
    }
    if (!near.post(fds[0], new SocketContext(settings, unnamed, "", () -> {}), unnamed)) {
      throw Loop.stopped();
    }
  }

  /** Any thread. Takes {@code fd}, and returns false if the loop has stopped. */
  boolean post(int fd, SocketContext context, byte[] remote) {
    boolean posted = transport.loop.post(() -> serve(fd, context, remote));
    if (!posted) {
      refuse(fd);
      context.onGone().run();
    }
    return posted;
  }

  /** Takes {@code fd}, on this destination's loop. */
  void serve(int fd, SocketContext context, byte[] remote) {
    StreamSocket socket;
    try {
      socket = StreamSocket.open(transport, fd, context, remote);
    } catch (IOException e) {
      refuse(fd);
      context.onGone().run();
      transport.loop.report("a new connection could not be watched", e);
      return;
    }
    starter.accept(socket);
    if (transport.loop.isShuttingDown()) {
      socket.drain();
    }
  }

  static void refuse(int fd) {
    Sockets.resetOnClose(fd, true);
    Descriptors.close(fd);
  }
}

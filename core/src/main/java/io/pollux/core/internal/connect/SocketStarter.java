package io.pollux.core.internal.connect;

import io.pollux.core.internal.poller.Loop;
import io.pollux.core.internal.socket.OneWay;
import io.pollux.core.internal.socket.SocketContext;
import io.pollux.core.internal.socket.StreamSettings;
import io.pollux.core.internal.socket.StreamSocket;
import io.pollux.core.internal.socket.Transport;
import io.pollux.linux.Descriptors;
import io.pollux.linux.Errno;
import io.pollux.linux.EventFd;
import io.pollux.linux.SockAddr;
import io.pollux.linux.SocketOption;
import io.pollux.linux.Sockets;
import java.io.IOException;
import java.net.SocketException;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * The starter of connected descriptors on one loop: it makes a socket of each, and passes it on.
 */
public record SocketStarter(
    Transport transport, Consumer<StreamSocket> starter, Consumer<Throwable> onFailure) {
  private static final byte[] UNNAMED = {Sockets.AF_UNIX, 0};

  /** Any thread. Opens two Unix sockets that are connected to each other. */
  public static void pair(SocketStarter near, SocketStarter far, StreamSettings settings)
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

    if (!far.post(fds[1], new SocketContext(settings, UNNAMED, null, () -> {}), UNNAMED)) {
      Descriptors.close(fds[0]);
      throw Loop.stopped();
    }
    if (!near.postUnix(fds[0], settings)) {
      throw Loop.stopped();
    }
  }

  /** Any thread. Takes a connected Unix socket that the process has inherited, unless it throws. */
  public void adopt(int fd, StreamSettings settings) throws IOException {
    Sockets.Named local = Sockets.localName(fd);
    Errno.check(local.result(), "connect to inherited descriptor " + fd);
    if (SockAddr.family(local.address()) != Sockets.AF_UNIX
        || SocketOption.SO_TYPE.get(fd) != Sockets.SOCK_STREAM) {
      throw new SocketException("inherited descriptor " + fd + " is not a Unix stream socket");
    }
    settings.socket().applyTo(fd, Sockets.AF_UNIX);
    Errno.check(Descriptors.adopt(fd), "fcntl");
    if (!postUnix(fd, settings)) {
      throw Loop.stopped();
    }
  }

  /** Any thread. Takes one end of a pair, and returns false if the loop has stopped. */
  public boolean postUnix(int fd, StreamSettings settings) {
    return post(fd, new SocketContext(settings, UNNAMED, "", () -> {}), UNNAMED);
  }

  /** Any thread. The same for what is no socket. */
  public boolean post(OneWay oneWay, StreamSettings settings) {
    boolean posted =
        transport.loop.post(
            () -> {
              try {
                start(open(oneWay, settings));
              } catch (IOException e) {
                Descriptors.close(oneWay.fd());
                onFailure.accept(e);
              }
            });
    if (!posted) {
      Descriptors.close(oneWay.fd());
    }
    return posted;
  }

  private StreamSocket open(OneWay oneWay, StreamSettings settings) throws IOException {
    if (transport.loop.poller.canWatch(oneWay.fd())) {
      return StreamSocket.open(
          transport,
          oneWay.fd(),
          new SocketContext(settings, UNNAMED, "", () -> {}, oneWay),
          UNNAMED);
    }
    // A file is always ready, and epoll refuses it. An eventfd that is always ready stands in for
    // it.
    int standIn = Errno.check(EventFd.create(), "eventfd");
    EventFd.signal(standIn);
    try {
      return StreamSocket.open(
          transport,
          standIn,
          new SocketContext(settings, UNNAMED, "", () -> Descriptors.close(oneWay.fd()), oneWay),
          UNNAMED);
    } catch (IOException e) {
      Descriptors.close(standIn);
      throw e;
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

  /** Takes {@code fd}, on this starter's loop. */
  void serve(int fd, SocketContext context, byte[] remote) {
    StreamSocket socket;
    try {
      socket = StreamSocket.open(transport, fd, context, remote);
    } catch (IOException e) {
      refuse(fd);
      context.onGone().run();
      onFailure.accept(e);
      return;
    }
    start(socket);
  }

  private void start(StreamSocket socket) {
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

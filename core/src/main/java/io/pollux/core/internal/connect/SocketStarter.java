package io.pollux.core.internal.connect;

import static io.pollux.core.internal.sys.Sys.DESCRIPTORS;
import static io.pollux.core.internal.sys.Sys.SOCKETS;

import io.pollux.core.internal.poller.Loop;
import io.pollux.core.internal.socket.OneWay;
import io.pollux.core.internal.socket.SocketContext;
import io.pollux.core.internal.socket.StreamSettings;
import io.pollux.core.internal.socket.StreamSocket;
import io.pollux.core.internal.socket.Transport;
import io.pollux.core.internal.sys.Errno;
import io.pollux.core.internal.sys.SockAddr;
import io.pollux.core.internal.sys.SocketCalls;
import io.pollux.core.internal.sys.SocketOption;
import java.io.IOException;
import java.net.SocketException;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * The starter of connected descriptors on one loop: it makes a socket of each, and passes it on.
 */
public record SocketStarter(
    Transport transport, Consumer<StreamSocket> starter, Consumer<Throwable> onFailure) {
  private static final byte[] UNNAMED = {SockAddr.AF_UNIX, 0};

  /** Any thread. Opens two Unix sockets that are connected to each other. */
  public static void pair(SocketStarter near, SocketStarter far, StreamSettings settings)
      throws IOException {
    int[] fds = new int[2];
    Errno.check(SOCKETS.pair(fds), "socketpair");
    try {
      settings.socket().applyTo(fds[0], SockAddr.AF_UNIX);
      settings.socket().applyTo(fds[1], SockAddr.AF_UNIX);
    } catch (IOException e) {
      Arrays.stream(fds).forEach(DESCRIPTORS::close);
      throw e;
    }

    if (!far.post(fds[1], new SocketContext(settings, UNNAMED, null, () -> {}), UNNAMED)) {
      DESCRIPTORS.close(fds[0]);
      throw Loop.stopped();
    }
    if (!near.postUnix(fds[0], settings)) {
      throw Loop.stopped();
    }
  }

  /** Any thread. Takes a connected Unix socket that the process has inherited, unless it throws. */
  public void adopt(int fd, StreamSettings settings) throws IOException {
    SocketCalls.Named local = SOCKETS.localName(fd);
    Errno.check(local.result(), "connect to inherited descriptor " + fd);
    if (SockAddr.family(local.address()) != SockAddr.AF_UNIX
        || SocketOption.SO_TYPE.get(fd) != SocketCalls.SOCK_STREAM) {
      throw new SocketException("inherited descriptor " + fd + " is not a Unix stream socket");
    }
    settings.socket().applyTo(fd, SockAddr.AF_UNIX);
    Errno.check(DESCRIPTORS.adopt(fd), "fcntl");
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
                DESCRIPTORS.close(oneWay.fd());
                onFailure.accept(e);
              }
            });
    if (!posted) {
      DESCRIPTORS.close(oneWay.fd());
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
    int standIn = Errno.check(DESCRIPTORS.openSignal(), "eventfd");
    DESCRIPTORS.signal(standIn);
    try {
      return StreamSocket.open(
          transport,
          standIn,
          new SocketContext(settings, UNNAMED, "", () -> DESCRIPTORS.close(oneWay.fd()), oneWay),
          UNNAMED);
    } catch (IOException e) {
      DESCRIPTORS.close(standIn);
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
    SOCKETS.resetOnClose(fd, true);
    DESCRIPTORS.close(fd);
  }
}

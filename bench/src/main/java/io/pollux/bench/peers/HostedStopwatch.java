package io.pollux.bench.peers;

import io.netty.channel.IoEvent;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoRegistration;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.EpollIoHandle;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollIoOps;
import io.netty.channel.unix.FileDescriptor;
import io.pollux.core.Embedding;
import io.pollux.core.EventLoop;
import io.pollux.core.Listener;
import io.pollux.core.Output;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Answers each time stamp with its age. Argument: who runs the loop, which is itself ({@code
 * self}), a single-thread {@code executor}, or Netty's loop through its {@code descriptor}.
 */
public final class HostedStopwatch {
  private HostedStopwatch() {}

  public static void main(String[] args) {
    switch (args[0]) {
      case "self" -> listen().run();
      case "executor" -> {
        ExecutorService host = Executors.newSingleThreadExecutor();
        host.execute(() -> Embedding.attach(listen(), host));
      }
      default -> {
        IoEventLoop host = new MultiThreadIoEventLoopGroup(1, EpollIoHandler.newFactory()).next();
        host.execute(() -> watch(host, listen()));
      }
    }
  }

  private static void watch(IoEventLoop host, EventLoop loop) {
    FileDescriptor fd = new FileDescriptor(loop.backendFd());
    var registered =
        host.register(
            new EpollIoHandle() {
              @Override
              public FileDescriptor fd() {
                return fd;
              }

              @Override
              public void handle(IoRegistration registration, IoEvent event) {
                loop.runNoWait();
              }

              @Override
              public void close() {}
            });
    registered.getNow().submit(EpollIoOps.EPOLLIN);
  }

  private static EventLoop listen() {
    EventLoop loop = EventLoop.create();
    Output reply = new Output();
    try {
      Listener listener =
          loop.listen(
              new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
              connection ->
                  input ->
                      connection.write(
                          reply.clear().writeLong(System.nanoTime() - input.readLong())));
      System.out.println("listening on " + listener.address());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return loop;
  }
}

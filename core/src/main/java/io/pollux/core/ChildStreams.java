package io.pollux.core;

import static io.pollux.core.internal.sys.Sys.DESCRIPTORS;
import static io.pollux.core.internal.sys.Sys.SOCKETS;
import static java.util.Objects.requireNonNull;

import io.pollux.core.internal.connect.SocketStarter;
import io.pollux.core.internal.process.Child;
import io.pollux.core.internal.socket.OneWay;
import io.pollux.core.internal.sys.DescriptorCalls;
import io.pollux.core.internal.sys.Errno;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The descriptors of a child that is being started. Closing closes those that have not been handed
 * on.
 */
final class ChildStreams implements AutoCloseable {
  /** What the child gets as 0, 1 and so on. */
  final int[] theirs;

  private final Deque<End> ours = new ArrayDeque<>();
  private final List<Stdio> streams;

  // What goes with the end of standard input, until that is connected.
  private @Nullable ChildInput input;
  private @Nullable OneWay relayed;

  /** This process's end of a pipe, or of a socket if the child both reads and writes it. */
  private record End(
      int fd, int number, boolean childReads, boolean childWrites, HandlerFactory handlers) {}

  ChildStreams(List<Stdio> streams) {
    this.streams = streams;
    theirs = new int[streams.size()];
    Arrays.fill(theirs, -1);
  }

  void open() throws IOException {
    for (int number = 0; number < theirs.length; number++) {
      Stdio stream = streams.get(number);
      boolean reads = number == 0 || number == 3;
      boolean writes = streams.lastIndexOf(stream) > 0;
      if (streams.indexOf(stream) < number) {
        theirs[number] = theirs[streams.indexOf(stream)];
      } else if (stream.file != null) {
        int flags =
            reads
                ? (writes ? DescriptorCalls.O_RDWR : 0)
                : DescriptorCalls.O_WRONLY | stream.writeFlags;
        theirs[number] = Errno.check(DESCRIPTORS.open(stream.file, flags), "open " + stream.file);
        if (!writes && reads && FifoRelay.isNeeded(stream.file, theirs[number])) {
          relayed = new OneWay(theirs[number], true, false, "the pipe " + stream.file, null);
          theirs[number] = -1;
          openPipe(number, true, false, _ -> _ -> {});
        }
      } else if (stream.handlers != null) {
        openPipe(number, reads, writes, stream.handlers);
      }
      if (theirs[number] >= 0) {
        DESCRIPTORS.makeBlocking(theirs[number]);
      }
    }
  }

  private void openPipe(int number, boolean reads, boolean writes, HandlerFactory handlers)
      throws IOException {
    int[] ends = new int[2];
    Errno.check(
        reads && writes ? SOCKETS.pair(ends) : DESCRIPTORS.pipe(ends), "a pipe for the child");
    theirs[number] = ends[reads ? 0 : 1];
    ours.add(new End(ends[reads ? 1 : 0], number, reads, writes, handlers));
    if (number == 0) {
      input = new ChildInput(ends[1]);
    }
  }

  /**
   * Makes connections of this process's ends. Returns a future for the end of those that the child
   * writes to.
   */
  CompletableFuture<Void> connect(EventLoop loop, Child child) {
    List<CompletableFuture<?>> outputs = new ArrayList<>();
    for (End end = ours.poll(); end != null; end = ours.poll()) {
      String name =
          List.of("standard input", "standard output", "standard error", "the channel")
                  .get(end.number)
              + " of "
              + child;
      CompletableFuture<Connection> opened = new CompletableFuture<>();
      CompletableFuture<Void> ended = new CompletableFuture<>();
      var _ =
          opened.whenComplete(
              (connection, failure) -> {
                if (failure == null) {
                  var _ = connection.closed().whenComplete((_, _) -> ended.complete(null));
                } else {
                  loop.report(name + " could not be opened", failure);
                  ended.complete(null);
                }
              });
      if (end.number == 0) {
        followInput(loop, child, opened);
      }
      HandlerFactory handlers = end.childWrites ? writtenBy(child, end.handlers) : end.handlers;
      SocketStarter starter = PendingConnection.opening(loop, handlers, opened, end.number < 3);
      boolean posted =
          (end.childReads && end.childWrites)
              ? starter.postUnix(end.fd, Streams.OPTIONS.settings)
              : starter.post(
                  new OneWay(
                      end.fd, end.childWrites, false, name, end.childWrites ? child.gone : null),
                  Streams.OPTIONS.settings);
      if (posted && end.childWrites) {
        outputs.add(ended);
      }
      if (posted && end.number == 0) {
        input = null;
        relayed = null;
      }
    }
    return CompletableFuture.allOf(outputs.toArray(CompletableFuture<?>[]::new));
  }

  private static HandlerFactory writtenBy(Child child, HandlerFactory handlers) {
    return connection -> {
      ((HandlerAdapter) connection.socket.events()).writer = child;
      return handlers.open(connection);
    };
  }

  private void followInput(EventLoop loop, Child child, CompletableFuture<Connection> opened) {
    ChildInput held = requireNonNull(input);
    OneWay fifo = relayed;
    var _ =
        opened.whenComplete(
            (connection, failure) -> {
              if (failure == null) {
                var _ =
                    connection
                        .closed()
                        .whenComplete(
                            (_, cause) ->
                                held.onEnded(loop, child, connection.closeReason(), cause));
              } else {
                held.onEnded(loop, child, null, failure);
              }
              if (fifo != null && failure == null) {
                FifoRelay.start(fifo, connection);
              } else if (fifo != null) {
                DESCRIPTORS.close(fifo.fd());
              }
            });
  }

  @Override
  public void close() {
    if (input != null) {
      input.close();
    }
    if (relayed != null) {
      DESCRIPTORS.close(relayed.fd());
    }
    IntStream.concat(
            IntStream.of(theirs).filter(fd -> fd >= 0).distinct(), ours.stream().mapToInt(End::fd))
        .forEach(DESCRIPTORS::close);
  }
}

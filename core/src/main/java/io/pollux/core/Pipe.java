package io.pollux.core;

import static java.util.Objects.requireNonNull;

import io.pollux.core.internal.process.Child;
import io.pollux.core.internal.socket.Pause;
import io.pollux.core.internal.socket.StreamSocket;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The handler of one of two piped connections, which passes all it hears to the other. */
final class Pipe implements ConnectionHandler {
  private final Connection source;
  private final Connection sink;
  private final Outcome outcome;

  /** The user's handler, which still hears of the close. */
  @Nullable ConnectionHandler replaced;

  /** Why the source was cut off though it ended in good order. Asked once, at that end. */
  private @Nullable CompletableFuture<@Nullable IOException> cut;

  /** The end of both connections, and the first failure. They may be on different loops. */
  private record Outcome(
      CompletableFuture<Void> future,
      AtomicInteger open,
      AtomicReference<@Nullable Throwable> failure) {
    void onClose(@Nullable Throwable cause) {
      failure.compareAndSet(null, cause);
      if (open.decrementAndGet() == 0) {
        Throwable first = failure.get();
        var _ = first == null ? future.complete(null) : future.completeExceptionally(first);
      }
    }
  }

  private Pipe(Connection source, Connection sink, Outcome outcome) {
    this.source = source;
    this.sink = sink;
    this.outcome = outcome;
  }

  static CompletableFuture<Void> join(Connection a, Connection b) {
    if (a.equals(requireNonNull(b, "b"))) {
      throw new IllegalArgumentException("a connection cannot be piped to itself");
    }
    claim(a, b);
    Outcome outcome =
        new Outcome(new LoopFuture<>(a.owner.loop), new AtomicInteger(2), new AtomicReference<>());
    for (Pipe pipe : List.of(new Pipe(a, b, outcome), new Pipe(b, a, outcome))) {
      if (!pipe.source.socket.call(pipe::install)) {
        pipe.passOnEarlierEnding();
      }
    }
    var _ = outcome.future.whenComplete((_, _) -> List.of(a, b).forEach(Connection::abort));
    return outcome.future;
  }

  private static synchronized void claim(Connection a, Connection b) {
    if (a.socket.claimedByPipe || b.socket.claimedByPipe) {
      throw new IllegalStateException(
          "the " + (a.socket.claimedByPipe ? a : b) + " is piped already");
    }
    a.socket.claimedByPipe = b.socket.claimedByPipe = true;
  }

  private void install() {
    StreamSocket socket = source.socket;
    if (!socket.isOpen()) {
      source.owner.loop.closes.add(this::passOnEarlierEnding);
      return;
    }
    replaced = ((HandlerAdapter) socket.events()).handler();
    source.setHandler(this);
    socket.pipeTo(sink.socket);
    socket.inbound.resume(Pause.USER);
    if (socket.inbound.hasReportedEnd()) {
      passOnEnd();
    }
    if (source.isWritable()) {
      onWritable(source); // the other half may have paused for an event that the old handler got
    }
  }

  private void passOnEarlierEnding() {
    var _ = source.flushed().whenComplete((_, cause) -> passOnEnding(cause));
  }

  @Override
  public void onData(Input input) {
    if (!sink.write(input)) {
      input.skip(input.available()); // its output has ended, and its own handler passes that on
    } else if (!sink.isWritable()) {
      source.socket.inbound.pause(Pause.PIPE);
    }
  }

  @Override
  public void onWritable(Connection connection) {
    sink.socket.call(() -> sink.socket.inbound.resume(Pause.PIPE));
  }

  @Override
  public void onEnd(Connection connection, Input unread) {
    passOnEnd();
  }

  private void passOnEnd() {
    whenJudged(why -> endSink(why, sink::shutdownOutput));
  }

  /** A killed child's output ends like any other, so only its exit tells. */
  private void whenJudged(Consumer<@Nullable IOException> then) {
    Child writer = ((HandlerAdapter) source.socket.events()).writer;
    if (writer == null) {
      then.accept(null);
      return;
    }
    if (cut == null) {
      cut = writer.judgeOutput();
    }
    var _ = cut.thenAccept(then);
  }

  /** After a cut the sink still gets all that there was, which may say why. */
  private void endSink(@Nullable IOException why, Runnable ifWhole) {
    if (why == null) {
      ifWhole.run();
    } else {
      outcome.failure.compareAndSet(null, why);
      var _ = sink.flushed().whenComplete((_, _) -> sink.abort());
    }
  }

  /** Closing would make a stream that was cut off look whole, so a pipe has until the deadline. */
  @Override
  public void onShutdown(Connection connection) {}

  @Override
  public void onClose(Connection connection, CloseReason reason, @Nullable Throwable cause) {
    passOnEnding(cause);
    if (replaced != null) {
      replaced.onClose(connection, reason, cause);
    }
  }

  private void passOnEnding(@Nullable Throwable cause) {
    if (cause == null) {
      whenJudged(
          why -> {
            outcome.onClose(why);
            endSink(why, sink::close);
          });
    } else {
      outcome.onClose(cause);
      sink.abort();
    }
  }
}

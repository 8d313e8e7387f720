package io.pollux.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.checkFromIndexSize;
import static java.util.Objects.requireNonNull;

import io.pollux.core.internal.buffer.OutputQueue;
import io.pollux.core.internal.buffer.Window;
import io.pollux.core.internal.poller.Loop;
import io.pollux.core.internal.poller.Resource;
import io.pollux.core.internal.stream.Dialer;
import io.pollux.core.internal.stream.Ending;
import io.pollux.core.internal.stream.Pause;
import io.pollux.core.internal.stream.StreamSocket;
import io.pollux.linux.SockAddr;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;

/**
 * A full-duplex stream of bytes to one peer.
 *
 * <p>Writes never block, and they copy, so the caller keeps what it passed. They leave whole and in
 * the order they happened, whichever threads made them. Each returns whether it was accepted, which
 * it is until the output has been ended or the connection has. What is accepted is sent, unless the
 * connection ends for a reason other than {@link CloseReason#FINISHED}.
 *
 * <p>A writer that produces bytes of its own accord should stop while {@link #isWritable} is false,
 * and go on at {@link ConnectionHandler#onWritable} or when {@link #flushed} completes.
 */
public final class Connection extends Handle {
  final StreamSocket socket;

  private Connection(EventLoop owner, StreamSocket socket) {
    super(owner);
    this.socket = socket;
  }

  static void accept(EventLoop owner, StreamSocket socket, HandlerFactory handlers) {
    HandlerAdapter adapter = new Connection(owner, socket).start();
    Throwable failure = adapter.open(handlers);
    if (failure != null) {
      adapter.report(failure);
    }
  }

  static CompletableFuture<Connection> dial(
      EventLoop owner, SocketAddress address, ConnectionOptions options, HandlerFactory handlers) {
    requireNonNull(handlers, "handlers");
    LoopFuture<Connection> result = new LoopFuture<>(owner.loop);
    try {
      Dialer.Request request =
          new Dialer.Request(
              SockAddr.encode(address),
              options.localAddress == null ? null : SockAddr.encode(options.localAddress),
              options.settings,
              socket -> new Connection(owner, socket).deliver(handlers, result),
              result);
      if (!owner.loop.post(() -> Dialer.start(owner.transport, request))) {
        throw Loop.stopped();
      }
    } catch (UnknownHostException e) {
      result.completeExceptionally(e);
    }
    return result;
  }

  private HandlerAdapter start() {
    HandlerAdapter adapter = new HandlerAdapter(this);
    socket.start(adapter);
    return adapter;
  }

  private void deliver(HandlerFactory handlers, CompletableFuture<Connection> result) {
    HandlerAdapter adapter = start();
    Throwable failure = result.isDone() ? null : adapter.open(handlers);
    if (failure != null) {
      result.completeExceptionally(failure);
    } else if (!result.complete(this)) {
      abort();
    }
  }

  // Writing

  /** Any thread. Writes {@code text} as UTF-8. */
  public boolean write(String text) {
    return write(text.getBytes(UTF_8));
  }

  /** Any thread. Writes a copy of {@code bytes}. */
  public boolean write(byte[] bytes) {
    return write(bytes, 0, bytes.length);
  }

  /** Any thread. Writes a copy of {@code length} bytes, starting at {@code offset}. */
  public boolean write(byte[] bytes, int offset, int length) {
    checkFromIndexSize(offset, length, bytes.length);
    if (!socket.enter()) {
      return writeShared(Arrays.copyOfRange(bytes, offset, offset + length));
    }
    OutputQueue queue = socket.outbound.beginWrite();
    if (queue == null) {
      return false;
    }
    queue.append(bytes, offset, length);
    socket.outbound.endWrite();
    return true;
  }

  /** Any thread. Writes a copy of what {@code output} holds, and leaves it as it is. */
  public boolean write(Output output) {
    return write(output.array(), 0, output.size());
  }

  /** Any thread. Writes the buffer's remaining bytes and, if they are accepted, consumes them. */
  public boolean write(ByteBuffer buffer) {
    boolean accepted;
    if (buffer.hasArray()) {
      accepted =
          write(buffer.array(), buffer.arrayOffset() + buffer.position(), buffer.remaining());
    } else {
      byte[] copy = new byte[buffer.remaining()];
      buffer.get(buffer.position(), copy);
      accepted = writeShared(copy);
    }
    if (accepted) {
      buffer.position(buffer.limit());
    }
    return accepted;
  }

  /** Any thread. Writes {@code payload} without copying it. */
  public boolean write(Payload payload) {
    return writeShared(payload.bytes);
  }

  /** Any thread that holds {@code input}. Writes all of it and, if it is accepted, consumes it. */
  public boolean write(Input input) {
    return write(input, input.available());
  }

  /**
   * Any thread that holds {@code input}. Writes its next {@code length} bytes and, if they are
   * accepted, consumes them. Between connections of one loop this usually copies nothing.
   */
  public boolean write(Input input, int length) {
    Window source = input.consume(length);
    if (source != owner.transport.window || !socket.enter()) {
      byte[] copy = Arrays.copyOfRange(source.bytes(), source.start, source.start + length);
      boolean accepted = writeShared(copy);
      source.start += accepted ? length : 0;
      return accepted;
    }
    OutputQueue queue = socket.outbound.beginWrite();
    if (queue == null) {
      return false;
    }
    queue.append(source, length);
    socket.outbound.endWrite();
    return true;
  }

  private boolean writeShared(byte[] unchanging) {
    return socket.write(unchanging.length, queue -> queue.appendShared(unchanging));
  }

  /**
   * Any thread. Returns false from when the unsent output passes the high-water mark until it has
   * fallen to the low one, and for good once writes are refused.
   */
  public boolean isWritable() {
    return socket.isWritable();
  }

  /** Any thread. Returns how many written bytes the kernel has not taken yet. */
  public long queuedBytes() {
    return socket.queuedBytes();
  }

  /**
   * Any thread. Returns a future that completes when the kernel has taken everything written so
   * far, and fails if the connection fails first. Writes are sent whether or not this is called.
   */
  public CompletableFuture<Void> flushed() {
    LoopFuture<Void> future = new LoopFuture<>(owner.loop);
    if (!socket.isOpen() || !socket.call(() -> socket.outbound.whenFlushed(future))) {
      socket.completeAsEnded(future);
    }
    return future;
  }

  // Reading

  /** Any thread. Stops calls of {@code onData} and {@code onEnd}. The peer is slowed in turn. */
  public void pause() {
    socket.call(() -> socket.inbound.pause(Pause.USER));
  }

  /** Any thread. Undoes {@link #pause}. Bytes that were left unread are offered again. */
  public void resume() {
    socket.call(() -> socket.inbound.resume(Pause.USER));
  }

  /** Sends all further callbacks to {@code handler}, which is offered the unread bytes too. */
  public void setHandler(ConnectionHandler handler) {
    owner.loop.requireOwner("setHandler");
    ((HandlerAdapter) socket.events()).setHandler(requireNonNull(handler, "handler"));
    socket.inbound.offerAgain();
  }

  // Ending

  /**
   * Any thread. Ends the output after the writes made so far, and goes on reading. The connection
   * finishes by itself when the peer has ended its output too.
   */
  public void shutdownOutput() {
    socket.callAfterLastWrite(socket.outbound::end);
  }

  /**
   * Any thread. Closes gracefully: sends the writes made so far, ends the output, and discards
   * input until the peer has them, so that no reset destroys a reply. It does not wait.
   */
  @Override
  public void close() {
    socket.callAfterLastWrite(socket::close);
  }

  /** Any thread. Drops the unsent output, and resets the connection. */
  public void abort() {
    socket.callAfterLastWrite(
        () -> socket.fail(Ending.ABORTED, new SocketException(socket + " was aborted")));
  }

  /** Any thread. Returns true until the connection has ended, so also during a graceful close. */
  @Override
  public boolean isOpen() {
    return socket.isOpen();
  }

  // Identity

  /** Any thread. Returns this end's address, also after the connection has ended. */
  public SocketAddress localAddress() {
    return socket.localAddress();
  }

  /** Any thread. Returns the peer's address, also after the connection has ended. */
  public SocketAddress remoteAddress() {
    return socket.remoteAddress();
  }

  @Override
  public String toString() {
    return socket.toString();
  }

  @Override
  Resource resource() {
    return socket;
  }
}

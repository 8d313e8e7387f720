package io.pollux.http;

import io.pollux.core.EventLoop;
import io.pollux.core.Output;
import io.pollux.http.internal.BadMessage;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The pieces of a body on their way from one producer to one consumer, on any threads. The producer
 * stops while there is no room. Either can fail it, and nothing runs under its lock.
 */
final class Conduit {
  private static final int HIGH_WATER_BYTES = 128 * 1024;

  /** What a piece costs beyond its bytes, so that tiny ones cannot take many times the room. */
  private static final int PIECE_OVERHEAD_BYTES = 32;

  private static final byte[] END = new byte[0];

  final long length;

  /** The loop that produces it, if one does. */
  private final @Nullable EventLoop loop;

  private final int maxWholeBytes;
  private final Function<BadMessage, IOException> faults;
  private final ArrayDeque<byte[]> pieces = new ArrayDeque<>(4);
  private final CompletableFuture<IOException> failed = new CompletableFuture<>();
  private long addedBytes;
  private int queuedBytes;

  /**
   * What completes a declared length waits for the end, or a body that then fails would look whole.
   */
  private byte @Nullable [] lastPiece;

  private @Nullable Headers trailers;
  private @Nullable IOException failure;
  private @Nullable Runnable onReadable;
  private @Nullable CompletableFuture<Void> room;

  Conduit(long length) {
    this(length, null, Integer.MAX_VALUE - 8, BadMessage::fromServer);
  }

  /** {@code faults} says what the consumer hears of a malformed or oversized body. */
  Conduit(
      long length,
      @Nullable EventLoop loop,
      int maxWholeBytes,
      Function<BadMessage, IOException> faults) {
    this.faults = faults;
    this.length = length;
    this.loop = loop;
    this.maxWholeBytes = maxWholeBytes;
  }

  // The producer

  /** Takes the piece, even without room. Returns false if the body has ended or failed. */
  boolean add(byte[] piece) {
    boolean fits;
    synchronized (this) {
      if (trailers != null || failure != null) {
        return false;
      }
      addedBytes += piece.length;
      fits = length == Body.UNKNOWN_LENGTH || addedBytes <= length;
      if (addedBytes == length && piece.length > 0) {
        lastPiece = piece;
      } else if (fits && piece.length > 0) {
        enqueue(piece);
      }
    }
    if (!fits) {
      fail(new IOException("a body of " + length + " bytes was given more"));
    }
    wake();
    return fits;
  }

  private void enqueue(byte[] piece) {
    pieces.add(piece);
    queuedBytes += piece.length;
  }

  void end(Headers fields) {
    long added;
    synchronized (this) {
      added = addedBytes;
      if (added >= length && failure == null && trailers == null) {
        trailers = fields;
        if (lastPiece != null) {
          enqueue(lastPiece);
          lastPiece = null;
        }
      }
    }
    if (added < length) {
      fail(new EOFException("a body of " + length + " bytes was given only " + added));
    }
    wake();
  }

  synchronized long heldBytes() {
    return queuedBytes + (long) pieces.size() * PIECE_OVERHEAD_BYTES;
  }

  boolean hasRoom() {
    return heldBytes() < HIGH_WATER_BYTES;
  }

  /** Runs {@code action} once there is room, or the body has failed. */
  void whenRoom(Runnable action) {
    CompletableFuture<Void> wait;
    synchronized (this) {
      if (room == null && failure == null && !hasRoom()) {
        room = new CompletableFuture<>();
      }
      wait = room;
    }
    if (wait == null) {
      action.run();
    } else {
      var _ = wait.thenRun(action);
    }
  }

  // The consumer

  /** Returns all that has come; nothing at the end; and null if it has yet to come. */
  byte @Nullable [] take() throws IOException {
    byte[] taken;
    synchronized (this) {
      if (pieces.isEmpty()) {
        if (failure != null) {
          throw failure;
        }
        return trailers == null ? null : END;
      }
      taken = pieces.size() == 1 ? pieces.element() : joinPieces();
      pieces.clear();
      queuedBytes = 0;
    }
    wake();
    return taken;
  }

  private byte[] joinPieces() {
    ByteBuffer joined = ByteBuffer.allocate(queuedBytes);
    pieces.forEach(joined::put);
    return joined.array();
  }

  /** Runs {@code action} once {@link #take} would not return null. */
  void whenReadable(Runnable action) {
    synchronized (this) {
      onReadable = action;
    }
    wake();
  }

  /** Like {@link #take}, and waits instead of returning null. */
  byte[] await() throws IOException {
    requireMayBlock();
    while (true) {
      byte[] taken = take();
      if (taken != null) {
        return taken;
      }
      block(this::whenReadable);
    }
  }

  byte[] readWhole() throws IOException {
    Output whole = new Output();
    while (length <= maxWholeBytes) {
      byte[] piece = await();
      if (piece.length == 0) {
        return whole.toByteArray();
      }
      if (piece.length > maxWholeBytes - whole.size()) {
        break;
      }
      whole.write(piece);
    }
    IOException tooLarge = describe(BadMessage.tooLarge(maxWholeBytes));
    fail(tooLarge);
    throw tooLarge;
  }

  synchronized Headers trailers() {
    return trailers == null || !pieces.isEmpty() ? Headers.NONE : trailers;
  }

  // Either

  IOException describe(BadMessage fault) {
    return faults.apply(fault);
  }

  void giveUp() {
    if (isUnfinished()) {
      fail(new IOException("the body was given up"));
    }
    synchronized (this) {
      pieces.clear();
      queuedBytes = 0;
    }
  }

  /**
   * The consumer hears of it after what is queued. It does nothing once all of the body has been
   * taken.
   */
  void fail(Throwable cause) {
    IOException reason =
        cause instanceof IOException io ? io : new IOException("the body failed: " + cause, cause);
    synchronized (this) {
      if (!isUnfinished()) {
        return;
      }
      failure = reason;
    }
    failed.complete(reason);
    wake();
  }

  private synchronized boolean isUnfinished() {
    return failure == null && (trailers == null || !pieces.isEmpty());
  }

  synchronized @Nullable IOException failure() {
    return failure;
  }

  void whenFailed(Consumer<IOException> action) {
    var _ = failed.thenAccept(action);
  }

  CompletableFuture<Void> newFuture() {
    return loop == null ? new CompletableFuture<>() : loop.newFuture();
  }

  /**
   * It throws whether or not there would be a wait, so that the mistake shows in the first test.
   */
  void requireMayBlock() {
    if (EventLoop.inCallback() || (loop != null && loop.inLoop())) {
      throw wouldHang();
    }
  }

  static IllegalStateException wouldHang() {
    return new IllegalStateException(
        "waiting for a streamed body would hang the loop: use Body.forEach or Body.fedBy");
  }

  void block(Consumer<Runnable> until) throws InterruptedIOException {
    CountDownLatch woken = new CountDownLatch(1);
    until.accept(woken::countDown);
    try {
      woken.await();
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while waiting for a streamed body");
    }
  }

  private void wake() {
    Runnable consumer = null;
    CompletableFuture<Void> producer = null;
    synchronized (this) {
      if (!pieces.isEmpty() || trailers != null || failure != null) {
        consumer = onReadable;
        onReadable = null;
      }
      if (hasRoom() || failure != null) {
        producer = room;
        room = null;
      }
    }
    if (consumer != null) {
      consumer.run();
    }
    if (producer != null) {
      producer.complete(null);
    }
  }
}

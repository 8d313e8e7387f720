package io.pollux.core.internal.socket;

import io.pollux.core.internal.buffer.ByteQueue;
import io.pollux.core.internal.buffer.Chunk;
import io.pollux.core.internal.buffer.ChunkPool;
import io.pollux.core.internal.buffer.Slot;
import io.pollux.core.internal.buffer.Window;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The reading half of a socket. It offers bytes to the handler for as long as the handler takes
 * some and nothing pauses it, keeps the rest, and reports the end once, after the last byte.
 */
public final class Inbound {
  private enum State {
    OPEN,
    END_RECEIVED,
    END_REPORTED
  }

  private final StreamSocket socket;
  private State state = State.OPEN;
  private @Nullable Chunk retained;

  /** The retained chunk while a callback has it, during which it still counts. */
  private @Nullable Chunk offered;

  private byte pauses;
  private boolean toldHalfClose;

  /** What the handler has read of a message that is still arriving. */
  private int keptBytes;

  /** Whether the handler has seen all the retained bytes and needs more to go on. */
  private boolean needsMore;

  private boolean offerScheduled;

  /** Whether bytes have been thrown away since the socket began to close. */
  private boolean discarded;

  Inbound(StreamSocket socket) {
    this.socket = socket;
  }

  /** Epoll's interest follows lazily: a short pause with no traffic costs no system call. */
  public void pause(Pause reason) {
    pauses |= reason.bit;
  }

  public void resume(Pause reason) {
    if ((pauses & reason.bit) != 0) {
      pauses &= (byte) ~reason.bit;
      offerAgain();
    }
  }

  /** Offers the retained bytes again soon, without waiting for new ones. */
  public void offerAgain() {
    needsMore = false;
    if (offerScheduled || !isDelivering()) {
      return;
    }
    // During a callback the unread bytes are in the window, not yet retained.
    if (retained != null || state == State.END_RECEIVED || socket.transport.window.size() > 0) {
      offerScheduled = true;
      socket.transport.loop.immediates.add(this::offerRetained);
    } else {
      socket.updateInterest();
    }
  }

  /** The memory that it waited for has been reserved. */
  void offerAfterWait() {
    if (retained != null && !needsMore) {
      offerAgain();
    } else {
      socket.updateInterest();
    }
  }

  /** Reading waits for retained bytes to be offered, or a slow handler would pile them up. */
  boolean wantsToRead() {
    Layer layer = socket.layer;
    if (layer.isWaiting() || !layer.isEstablished()) {
      return !layer.isWaiting() && !socket.awaitsMemory();
    }
    return state == State.OPEN
        && (socket.isClosing()
            || (pauses == 0 && (retained == null || needsMore) && !socket.awaitsMemory()));
  }

  /** Returns how much to read at once: less when memory is short, unless it has been reserved. */
  int readBytes() {
    int window = socket.transport.budget.window(Slot.BYTES);
    return window == Slot.BYTES || socket.memory == null
        ? window
        : Math.clamp(socket.memory.reservedBytes(), window, Slot.BYTES);
  }

  boolean isPaused() {
    return pauses != 0;
  }

  /** Returns whether the handler wants to hear of a FIN that reading is not going to find now. */
  boolean watchesForHalfClose() {
    return !toldHalfClose && state != State.END_REPORTED && socket.watchesPeer();
  }

  void onHalfClose() {
    if (watchesForHalfClose()) {
      toldHalfClose = true;
      socket.events().onHalfClose();
    }
  }

  public boolean hasReceivedEnd() {
    return state != State.OPEN;
  }

  public boolean hasReportedEnd() {
    return state == State.END_REPORTED;
  }

  boolean hasDiscarded() {
    return discarded;
  }

  int retainedBytes() {
    return retained == null ? 0 : retained.size();
  }

  /** Returns how much of unfinished messages there is. */
  long gatheredBytes() {
    return (long) keptBytes + (offered == null ? retainedBytes() : offered.size());
  }

  /** Returns the heap that they take. */
  long heldBytes() {
    Chunk chunk = offered == null ? retained : offered;
    return (long) keptBytes + (chunk == null ? 0 : chunk.bytes.length);
  }

  public void setKeptBytes(int bytes) {
    int counted = socket.isOpen() && !socket.isClosing() ? bytes : 0;
    if (counted != keptBytes) {
      socket.transport.pool.account((long) counted - keptBytes);
      keptBytes = counted;
      socket.noteHeld(0, 0);
    }
  }

  /** Takes the result of a {@code recv}. A callback may have paused or closed the socket since. */
  void onReceived(Slot slot, int result) {
    if (!socket.isOpen()) {
      return;
    }
    socket.noteReceived(result);
    if (result > 0) {
      socket.transport.window.show(slot, result);
      socket.layer.onReceived(this, socket.transport.window);
    } else if (result == 0) {
      socket.layer.onEndOfStream(this);
    } else if (!StreamSocket.isTransient(-result)) {
      socket.failCall("recv", -result);
    }
  }

  /** Drops the retained bytes: the socket is closing, and nobody will read them. */
  void discard() {
    setKeptBytes(0);
    if (retained != null) {
      socket.transport.pool.release(retained);
      retained = null;
      discarded = true;
    }
  }

  /** Gives the retained bytes to a new layer. Returns whether the peer's end followed them. */
  public boolean surrenderUnread(ByteQueue records) {
    if (retained != null) {
      records.append(retained.bytes, retained.start, retained.size());
      socket.transport.pool.release(retained);
      retained = null;
    }
    boolean ended = hasReceivedEnd();
    state = State.OPEN;
    return ended;
  }

  /** For the layer: offers input to the handler. */
  public void accept(Window fresh) {
    int receivedBytes = fresh.size();
    needsMore = false;
    if (retained == null) {
      offer(fresh, null, receivedBytes);
    } else {
      retained = append(retained, fresh);
      offerRetainedNow(receivedBytes);
    }
  }

  /** For the layer: no input follows. It runs callbacks. */
  public void onEndOfStream() {
    state = State.END_RECEIVED;
    needsMore = needsMore && !socket.events().awaitsEnd();
    offerRetainedNow(0);
    onHalfClose();
    socket.updateInterest();
  }

  private void offerRetained() {
    offerScheduled = false;
    if (socket.isOpen()) {
      offerRetainedNow(0);
      socket.updateInterest();
    }
  }

  private void offerRetainedNow(int receivedBytes) {
    Window window = socket.transport.window;
    Chunk chunk = retained;
    retained = null; // out of reach of a callback that closes the socket and goes on reading
    if (chunk != null) {
      window.show(chunk.bytes, chunk.start, chunk.end);
    }
    offer(window, chunk, receivedBytes);
  }

  /** Offers a window that shows {@code chunk}, or else bytes that must not stay where they are. */
  private void offer(Window window, @Nullable Chunk chunk, int receivedBytes) {
    offered = chunk;
    while (window.size() > 0 && !needsMore && isDelivering()) {
      if (!ReadGate.admitsDelivery(socket, window.size())) {
        break;
      }
      int before = window.size();
      socket.events().onData();
      needsMore = window.size() == before && !offerScheduled;
      if (window.size() == before) {
        break;
      }
    }
    if (state == State.END_RECEIVED && (window.size() == 0 || needsMore) && isDelivering()) {
      state = State.END_REPORTED;
      reportEnd();
      window.start = window.end;
    }
    offered = null;
    retain(window, chunk);
    window.clear();
    socket.noteHeld(receivedBytes, 0);
    if (state != State.OPEN) {
      socket.ending().finishIfDone();
    } else if (needsMore && retainedBytes() > socket.settings().maxInputBytes()) {
      socket.fail(
          CloseKind.INPUT_LIMIT,
          new IOException(
              "%s has %d bytes of unread input, which is over maxInputBytes (%d)"
                  .formatted(socket, retainedBytes(), socket.settings().maxInputBytes())));
    }
  }

  private void reportEnd() {
    IOException truncation = socket.layer.truncation();
    if (socket.outbound.hasTakenReset()) {
      socket.outbound.failIfBroken();
    } else if (truncation != null) {
      socket.fail(CloseKind.TLS_TRUNCATED, truncation);
    } else {
      socket.events().onEnd();
    }
  }

  private boolean isDelivering() {
    return pauses == 0 && socket.isOpen() && !socket.isClosing() && !socket.layer.ownsUnread();
  }

  private void retain(Window rest, @Nullable Chunk chunk) {
    ChunkPool pool = socket.transport.pool;
    int size = rest.size();
    if (!socket.isOpen() || socket.isClosing()) {
      discarded |= size > 0;
    } else if (chunk != null && size > 0 && !isOversized(chunk, size)) {
      chunk.start = rest.start;
      retained = chunk;
      return;
    } else if (size > 0) {
      retained = append(pool.take(size), rest);
    }
    if (chunk != null) {
      pool.release(chunk);
    }
  }

  private static boolean isOversized(Chunk chunk, int size) {
    return chunk.bytes.length > ChunkPool.POOLED_BYTES_MAX && size < chunk.bytes.length / 4;
  }

  /** Returns a chunk with the window's bytes after {@code chunk}'s, at amortised linear cost. */
  private Chunk append(Chunk chunk, Window source) {
    int length = source.size();
    if (chunk.room() < length) {
      int needed = chunk.size() + length;
      Chunk larger = socket.transport.pool.take(needed + needed / 2);
      System.arraycopy(chunk.bytes, chunk.start, larger.bytes, 0, chunk.size());
      larger.end = chunk.size();
      socket.transport.pool.release(chunk);
      chunk = larger;
    }
    source.read(chunk.bytes, chunk.end, length);
    chunk.end += length;
    return chunk;
  }
}

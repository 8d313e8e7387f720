package io.pollux.http.internal.h2;

import io.pollux.core.Connection;
import io.pollux.core.internal.control.Budget;
import io.pollux.core.internal.control.ConnectionControl;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/**
 * Shares the connection's window and its socket among the streams that have something to send. They
 * take turns, a frame at a time.
 */
final class SendQueue {
  /** Under the usual high-water mark, at which a server would stop reading. */
  static final int QUEUED_BYTES_MAX = 192 * 1024;

  /** Less is not worth a frame, unless the window allows no more. */
  private static final int ROOM_BYTES_MIN = 4 * 1024;

  private final Connection connection;
  private final Budget budget;
  private final SequencedSet<Http2Stream<?>> waiting = new LinkedHashSet<>();
  private int windowBytes = Frames.DEFAULT_WINDOW_BYTES;

  private @Nullable Http2Stream<?> turn;
  private int turnBytes;
  private long sentBytes;
  private boolean awaitsFlush;

  SendQueue(Connection connection) {
    this.connection = connection;
    budget = ConnectionControl.of(connection).budget();
  }

  /** Returns how much this stream may send now. */
  int creditOf(Http2Stream<?> stream) {
    if (turn == null) {
      return waiting.isEmpty() ? room() : 0;
    }
    return turn.equals(stream) ? Math.min(turnBytes, room()) : 0;
  }

  private int room() {
    long queued = connection.queuedBytes();
    long free = Math.max(Budget.STEP_BYTES, budget.window(QUEUED_BYTES_MAX)) - queued;
    return free < ROOM_BYTES_MIN || !connection.isWritable()
        ? 0
        : (int) Math.min(free, windowBytes);
  }

  /** Returns whether it has sent enough that the peer may answer with credit. */
  boolean mayDrawCredit() {
    return sentBytes >= Frames.PAYLOAD_BYTES_MAX;
  }

  void onSent(int bytes) {
    sentBytes += bytes;
    windowBytes -= bytes;
    turnBytes -= bytes;
  }

  /** Call {@link #serve} after this. */
  void widen(int bytes) throws ConnectionError {
    if (bytes > Integer.MAX_VALUE - windowBytes) {
      throw new ConnectionError(
          ErrorCode.FLOW_CONTROL_ERROR, "the connection's window does not fit in 31 bits");
    }
    windowBytes += bytes;
  }

  /** Returns whether the peer has left the connection no credit. */
  boolean isShut() {
    return windowBytes == 0;
  }

  long sentBytes() {
    return sentBytes;
  }

  /** Gives the stream a turn later. */
  void add(Http2Stream<?> stream) {
    waiting.add(stream);
    if (turn == null) {
      serveAfterFlush();
    }
  }

  void remove(Http2Stream<?> stream) {
    if (!waiting.isEmpty()) {
      waiting.remove(stream);
    }
  }

  /** Runs callbacks. */
  void serve() {
    while (!waiting.isEmpty() && room() > 0) {
      Http2Stream<?> next = waiting.removeFirst();
      turn = next;
      turnBytes = waiting.isEmpty() ? QUEUED_BYTES_MAX : Frames.PAYLOAD_BYTES_MAX;
      next.onTurn();
      turn = null;
    }
    serveAfterFlush();
  }

  private void serveAfterFlush() {
    if (!awaitsFlush && !waiting.isEmpty() && windowBytes > 0) {
      awaitsFlush = true;
      var _ =
          connection
              .flushed()
              .thenRun(
                  () -> {
                    awaitsFlush = false;
                    if (connection.isOpen()) {
                      serve();
                    }
                  });
    }
  }
}

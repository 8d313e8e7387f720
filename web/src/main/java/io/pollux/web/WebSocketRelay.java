package io.pollux.web;

import io.pollux.core.CloseReason;
import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.Input;
import io.pollux.core.Timer;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * One direction of a proxied WebSocket, on the loop of its source. Bytes pass as they come. At a
 * drain the frame that has begun is the last, and a Close follows it.
 */
final class WebSocketRelay implements ConnectionHandler {
  private static final short GOING_AWAY = 1001;

  /**
   * With one more read this is under the default high-water mark. A client's connection that passed
   * the mark would stop reading, and one direction would hold up the other.
   */
  private static final int QUEUED_BYTES_MAX = 128 * 1024;

  private final Connection source;
  private final Connection sink;
  private final Duration patience;
  private final FrameCursor frames = new FrameCursor();

  /** The direction from the backend, if this is the one from the client. */
  private final @Nullable WebSocketRelay back;

  private State state = State.PASSING;

  private enum State {
    PASSING,
    LAST_FRAME,
    ENDED
  }

  private WebSocketRelay(
      Connection source, Connection sink, Duration patience, @Nullable WebSocketRelay back) {
    this.source = source;
    this.sink = sink;
    this.patience = patience;
    this.back = back;
  }

  /**
   * Takes a paused backend, and returns the client's handler. Both are reset if they are still open
   * when a drain has lasted for {@code patience}.
   */
  static ConnectionHandler join(Connection client, Connection backend, Duration patience) {
    WebSocketRelay down = new WebSocketRelay(backend, client, patience, null);
    backend.loop().execute(down::takeOver);
    return new WebSocketRelay(client, backend, patience, down);
  }

  private void takeOver() {
    if (source.isOpen()) {
      source.setHandler(this);
      source.resume();
    } else {
      sink.abort();
    }
  }

  @Override
  public void onData(Input input) {
    if (state != State.ENDED) {
      sink.write(input, frames.advance(input, state == State.LAST_FRAME));
      endIfDue();
    }
    input.skip(input.available());
    if (state != State.ENDED && sink.queuedBytes() > QUEUED_BYTES_MAX) {
      source.pause();
      var _ = sink.flushed().whenComplete((_, _) -> source.resume());
    }
  }

  @Override
  public void onEnd(Connection connection, Input unread) {
    sink.shutdownOutput();
  }

  /** A backend hears this when it is removed from its group too, which lets its requests finish. */
  @Override
  public void onShutdown(Connection connection) {
    if (back == null || state != State.PASSING) {
      return;
    }
    try {
      sink.loop().execute(back::drain);
    } catch (RejectedExecutionException _) {
      source.abort();
    }
    drain();
  }

  private void drain() {
    Timer deadline = source.loop().schedule(patience, source::abort);
    var _ = source.closed().whenComplete((_, _) -> deadline.cancel());
    state = State.LAST_FRAME;
    endIfDue();
  }

  /** The sink finishes by itself once its peer has answered and closed. */
  private void endIfDue() {
    if (state == State.LAST_FRAME && frames.isBetweenFrames()) {
      state = State.ENDED;
      if (!frames.hasSeenClose()) {
        sink.write(back == null ? plainClose() : maskedClose());
      }
      sink.shutdownOutput();
      source.resume();
    }
  }

  private static ByteBuffer plainClose() {
    return ByteBuffer.allocate(4).putShort((short) 0x8802).putShort(GOING_AWAY).flip();
  }

  private static ByteBuffer maskedClose() {
    // No client can choose this payload, so its mask needs no strong randomness.
    int mask = ThreadLocalRandom.current().nextInt();
    return ByteBuffer.allocate(8)
        .putShort((short) 0x8882)
        .putInt(mask)
        .putShort((short) (GOING_AWAY ^ (mask >>> Short.SIZE)))
        .flip();
  }

  @Override
  public void onClose(Connection connection, CloseReason reason, @Nullable Throwable cause) {
    // A reset could destroy a Close that is on its way.
    if (cause == null || state == State.ENDED) {
      sink.close();
    } else {
      sink.abort();
    }
  }
}

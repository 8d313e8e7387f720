package io.pollux.http.internal.h2;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.pollux.core.Input;
import io.pollux.core.internal.control.Budget;
import io.pollux.core.internal.control.Budget.Mark;
import io.pollux.core.internal.control.ConnectionControl;
import io.pollux.core.internal.control.MemoryAccount;
import java.time.Duration;

/**
 * Holds back what a client may send unasked while memory is tight: new streams, and their first
 * windows. Only pausing the connection can do that. A pause also stops the streams that are open,
 * and those may be what has to finish, so then it is short and a refusal follows.
 */
final class Intake {
  /** Long enough for the peers that have stalled to be ended. */
  private static final long PAUSE_NANOS_MAX = SECONDS.toNanos(5);

  private static final Duration LOOK_PERIOD = Duration.ofMillis(50);

  private final Http2Session session;
  private final Runnable onResumed;
  private final long connectionBytes;
  private boolean paused;
  private long pausedNanos;
  private long lookedNanos;

  Intake(Http2Session session, int maxStreams, Runnable onResumed) {
    this.session = session;
    this.onResumed = onResumed;
    connectionBytes =
        Math.min((long) maxStreams * session.initialWindowBytes, session.budget.limitBytes() / 8);
  }

  boolean isPaused() {
    return paused;
  }

  /** Returns false if it has paused the connection before the next frame. */
  boolean admits(Input input) {
    FrameDecoder.Header next = session.decoder.peek(input);
    if (next == null) {
      return true;
    }
    boolean opens = next.type() == Frames.HEADERS && next.id() > session.lastId;
    boolean isStrained = session.budget.isPast(Mark.STRAINED);
    if (opens && session.streams.isEmpty()) {
      boolean hasBody = (next.flags() & Frames.END_STREAM) == 0;
      return hasBody
          ? reserve(MemoryAccount.Use.STREAMS, connectionBytes)
          : !isStrained || reserve(MemoryAccount.Use.INPUT, Budget.FREE_BYTES);
    }
    Http2Stream<?> stream = next.type() == Frames.DATA ? session.streams.get(next.id()) : null;
    boolean brings = stream != null && stream.isUnreserved(next.length());
    if (!isStrained || !(opens || brings)) {
      return true;
    }
    if (pauseBriefly()) {
      return false;
    }
    if (brings && session.budget.isPast(Mark.OVERRUN)) {
      requireNonNull(stream).account().evict();
    }
    return true;
  }

  /** Returns whether a new stream has to be refused, since pausing has not made room. */
  boolean refusesStreams() {
    return pausedNanos >= PAUSE_NANOS_MAX
        && !session.streams.isEmpty()
        && session.budget.isPast(Mark.STRAINED);
  }

  /** The last stream has closed. */
  void onIdle() {
    if (!paused) {
      ConnectionControl.of(session.connection).account().unreserve(connectionBytes);
    }
  }

  private boolean reserve(MemoryAccount.Use use, long bytes) {
    MemoryAccount account = ConnectionControl.of(session.connection).account();
    boolean reserved = account.reserve(use, bytes, this::resume);
    if (!reserved) {
      pause();
    }
    return reserved;
  }

  private boolean pauseBriefly() {
    long now = System.nanoTime();
    if (now - lookedNanos > PAUSE_NANOS_MAX) {
      pausedNanos = 0; // this is another shortage
    }
    lookedNanos = now;
    if (pausedNanos >= PAUSE_NANOS_MAX) {
      return false;
    }
    pausedNanos += LOOK_PERIOD.toNanos();
    pause();
    session.context.loop.schedule(LOOK_PERIOD, this::resume).unref();
    return true;
  }

  private void pause() {
    paused = true;
    session.connection.pause();
  }

  private void resume() {
    paused = false;
    if (!session.closed) {
      session.connection.resume();
      onResumed.run();
    }
  }
}

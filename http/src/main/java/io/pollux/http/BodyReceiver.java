package io.pollux.http;

import io.pollux.core.Connection;
import io.pollux.core.Input;
import io.pollux.core.Timer;
import io.pollux.http.internal.BadMessage;
import java.io.EOFException;
import java.net.SocketTimeoutException;
import java.time.Duration;

/**
 * Reads one body from a connection into a conduit, no faster than that is emptied. It lives on the
 * connection's loop.
 */
final class BodyReceiver {
  private final Connection connection;
  private final BodyDecoder decoder;
  private final Conduit conduit;
  private final Duration timeout;
  private final Timer timer;
  private long movedNanos = System.nanoTime();

  /** The movement from which the timer counts. */
  private long watchedNanos;

  private boolean wanted;
  private boolean paused;

  BodyReceiver(Connection connection, BodyDecoder decoder, Conduit conduit, Duration timeout) {
    this.connection = connection;
    this.decoder = decoder;
    this.conduit = conduit;
    this.timeout = timeout;
    timer = connection.loop().schedule(timeout, this::checkProgress);
    timer.cancel();
  }

  /** Someone has begun to read the body, so from now on the peer must keep it coming. */
  void onWanted() {
    wanted = true;
    movedNanos = System.nanoTime();
    watch();
  }

  void noteProgress() {
    movedNanos = System.nanoTime();
  }

  /** Starts the clock. A body that nobody wants by the time it runs out is given up. */
  void watch() {
    if (!decoder.isDone() && conduit.failure() == null) {
      watchedNanos = movedNanos;
      timer.reset(timeout);
    }
  }

  /** Returns whether the body is done. The caller then {@linkplain #end ends} it. */
  boolean read(Input input) {
    movedNanos = System.nanoTime();
    try {
      while (conduit.failure() == null && conduit.hasRoom()) {
        byte[] piece = decoder.next(input);
        if (piece == null) {
          return decoder.isDone();
        }
        conduit.add(piece);
        if (decoder.isDone()) {
          return true;
        }
      }
    } catch (BadMessage malformed) {
      fail(conduit.describe(malformed));
    }
    paused = true;
    connection.pause();
    conduit.whenRoom(() -> OnLoop.post(connection, this::resume));
    return false;
  }

  private void resume() {
    paused = false;
    movedNanos = System.nanoTime();
    if (conduit.failure() == null) {
      connection.resume();
    }
  }

  /** The peer has ended its output. Returns whether that completes the body. */
  boolean onEnd() {
    try {
      decoder.onEnd();
      return true;
    } catch (EOFException cutOff) {
      fail(cutOff);
      return false;
    }
  }

  void end() {
    timer.cancel();
    conduit.end(decoder.trailers);
  }

  /** A body that has all arrived stays readable. */
  void fail(Throwable cause) {
    timer.cancel();
    if (!decoder.isDone()) {
      conduit.fail(cause);
    }
  }

  private void checkProgress() {
    if (wanted && (paused || !connection.isWritable())) {
      movedNanos = System.nanoTime(); // the peer is not to blame for time in which we do not read
    }
    // Even with no time left: the loop looks for input before the timer fires again.
    if (wanted && movedNanos != watchedNanos) {
      watchedNanos = movedNanos;
      timer.reset(timeout.minusNanos(System.nanoTime() - movedNanos));
    } else {
      fail(
          new SocketTimeoutException(
              (wanted ? "no more of the body came" : "nobody began to read the body")
                  + " within progressTimeout ("
                  + timeout.toMillis()
                  + " ms)"));
    }
  }
}

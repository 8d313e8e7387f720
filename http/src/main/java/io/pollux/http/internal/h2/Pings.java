package io.pollux.http.internal.h2;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MINUTES;

import io.pollux.core.Timer;
import io.pollux.core.internal.control.ConnectionControl;
import io.pollux.core.internal.control.Durations;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds out that a client's connection is dead. While something is awaited and nothing arrives, it
 * sends a PING, and ends the connection if there is still nothing. Traffic only stamps a time.
 */
final class Pings {
  /** A gRPC server ends a connection that pings more often while it has nothing to say. */
  private static final int QUICK_PINGS_MAX = 2;

  private static final long SLOW_PING_NANOS = MINUTES.toNanos(5);

  private final Http2Session session;
  private final long timeoutNanos;
  private final Consumer<IOException> onDead;
  private @Nullable Timer timer;
  private long quietSinceNanos;
  private long memoryWaitNanos;
  private int quickPingsLeft = QUICK_PINGS_MAX;

  /** Whether a request has been sent since anything arrived. It counts even if it is given up. */
  private boolean unanswered;

  private boolean pinged;

  Pings(Http2Session session, long timeoutNanos, Consumer<IOException> onDead) {
    this.session = session;
    this.timeoutNanos = timeoutNanos;
    this.onDead = onDead;
  }

  void noteRequest() {
    if (session.streams.isEmpty()) {
      quickPingsLeft = Math.max(1, quickPingsLeft);
    }
    if (!unanswered && !pinged) {
      quietSinceNanos = System.nanoTime();
    }
    unanswered = true;
    if (timer == null) {
      timer = session.context.loop.schedule(Duration.ofNanos(timeoutNanos), this::check);
    }
  }

  /** A request has been given up, perhaps since nothing gets through. */
  void noteGivenUp() {
    if (unanswered) {
      quickPingsLeft = Math.max(1, quickPingsLeft);
    }
  }

  void noteInput() {
    quietSinceNanos = System.nanoTime();
    unanswered = false;
    pinged = false;
  }

  void noteResponse() {
    quickPingsLeft = QUICK_PINGS_MAX;
  }

  void stop() {
    if (timer != null) {
      timer.cancel();
    }
  }

  private void check() {
    if (!unanswered && !pinged && session.streams.isEmpty()) {
      timer = null;
      return;
    }
    long now = System.nanoTime();
    long waited = ConnectionControl.of(session.connection).memoryWaitNanos();
    if (waited != memoryWaitNanos) { // it has not been reading
      memoryWaitNanos = waited;
      quietSinceNanos = now;
    }
    long left =
        (pinged || quickPingsLeft > 0 ? timeoutNanos : Math.max(timeoutNanos, SLOW_PING_NANOS))
            - (now - quietSinceNanos);
    if (left <= 0 && pinged) {
      onDead.accept(
          new SocketTimeoutException(
              "the server did not answer a ping within pingTimeout ("
                  + Durations.describe(timeoutNanos)
                  + ")"));
      return;
    }
    if (left <= 0) {
      session.writer.ping(now, false);
      pinged = true;
      quickPingsLeft = Math.max(0, quickPingsLeft - 1);
      quietSinceNanos = now;
    }
    requireNonNull(timer)
        .reset(Duration.ofNanos(left <= 0 ? timeoutNanos : Math.min(left, timeoutNanos)));
  }
}

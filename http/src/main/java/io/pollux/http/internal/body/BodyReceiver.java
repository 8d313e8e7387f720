package io.pollux.http.internal.body;

import io.pollux.core.Input;
import io.pollux.core.Timer;
import io.pollux.core.internal.control.MemoryAccount;
import io.pollux.http.internal.Fields;
import io.pollux.http.internal.stream.HttpStream;
import io.pollux.scheduler.internal.Durations;
import io.pollux.scheduler.internal.LoopContext;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The receiver of a stream's body. It moves that into a buffer, and gives credit as that is
 * emptied. It fails the buffer if the peer stands still. It lives on the stream's loop.
 */
public final class BodyReceiver {
  public final BodyBuffer buffer;

  private final HttpStream<?> stream;
  private final MemoryAccount account;

  private final AtomicInteger takenBytes = new AtomicInteger();
  private long timeoutNanos;
  private @Nullable Timer timer;
  private long movedNanos = System.nanoTime();

  /** The movement from which the timer counts. */
  private long watchedNanos;

  private long sentBytes;
  private boolean wanted;
  private boolean over;

  /**
   * Both callbacks run on the loop, and {@code onFailed} never inside another.
   *
   * @param onWanted runs when somebody begins to read the body
   * @param onFailed hears that the body has failed or been given up
   */
  public BodyReceiver(
      HttpStream<?> stream,
      long length,
      long timeoutNanos,
      Runnable onWanted,
      Consumer<IOException> onFailed) {
    this.stream = stream;
    this.timeoutNanos = timeoutNanos;
    LoopContext context = stream.context();
    account = stream.account();
    buffer = new BodyBuffer(length, context.loop);
    buffer.chargeToSender(account);
    buffer.whenWanted(
        () ->
            context.run(
                () -> {
                  wanted = true;
                  noteProgress();
                  watch();
                  onWanted.run();
                }));
    buffer.whenTaken(
        bytes -> {
          if (takenBytes.getAndAdd(bytes) == 0) {
            context.run(() -> stream.consumed(takenBytes.getAndSet(0)));
          }
        });
    buffer.whenFailed(cause -> context.post(() -> onFailed.accept(cause)));
  }

  /** Starts the clock. A body that nobody wants by the time it runs out is given up. */
  public void watch() {
    if (!over) {
      watchedNanos = movedNanos;
      sentBytes = stream.sentBytes();
      setTimer(timeoutNanos);
    }
  }

  public void setTimeout(long nanos) {
    timeoutNanos = nanos;
    if (timer != null) {
      watch();
    }
  }

  public void noteProgress() {
    movedNanos = System.nanoTime();
  }

  public void onData(Input input, int length) {
    noteProgress();
    buffer.add(input.readBytes(length));
  }

  public void onEnd(Fields trailers) {
    stop();
    buffer.end(trailers);
  }

  public boolean isOver() {
    return over;
  }

  /** A body that has all arrived stays readable. */
  public void fail(Throwable cause) {
    if (!over) {
      stop();
      buffer.fail(cause);
    }
  }

  /** The stream has closed, and what is left of the body is its reader's. */
  public void release() {
    buffer.discharge(account);
  }

  private void stop() {
    over = true;
    if (timer != null) {
      timer.cancel();
    }
  }

  private void setTimer(long nanos) {
    if (timer == null) {
      timer = stream.context().loop.schedule(Duration.ofNanos(nanos), this::checkProgress);
    } else {
      timer.reset(Duration.ofNanos(nanos));
    }
  }

  private void checkProgress() {
    long sentBefore = sentBytes;
    sentBytes = stream.sentBytes();
    // An exchange that moves in either direction has not stalled.
    if (wanted
        && (stream.wasHeldBack()
            || sentBytes != sentBefore
            || (movedNanos == watchedNanos && stream.mayStayQuiet()))) {
      noteProgress();
    }
    // Even with no time left: the loop looks for input before the timer fires again.
    if (wanted && movedNanos != watchedNanos) {
      watchedNanos = movedNanos;
      setTimer(timeoutNanos - (System.nanoTime() - movedNanos));
    } else {
      fail(
          new SocketTimeoutException(
              (wanted ? "no more of the body came" : "nobody began to read the body")
                  + " within progressTimeout ("
                  + Durations.describe(timeoutNanos)
                  + ")"));
    }
  }
}

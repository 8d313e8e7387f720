package io.pollux.web;

import io.pollux.core.Timer;
import io.pollux.http.Body;
import io.pollux.http.BodyFeed;
import io.pollux.http.Request;
import io.pollux.http.Response;
import io.pollux.http.StreamResetException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;

/**
 * Passes a backend's event stream on, as fast as the client reads. At a drain the event that has
 * begun is the last, and the stream ends normally, so that a browser reconnects.
 */
final class EventRelay {
  private final BodyFeed feed;
  private boolean isDraining;
  private boolean isInLine;
  private boolean isInEvent;
  private boolean followsCarriageReturn;

  private EventRelay(BodyFeed feed) {
    this.feed = feed;
  }

  /** An event that has not ended when a drain has lasted for {@code patience} is reset. */
  static Response passing(Request request, Response response, Duration patience) {
    Body events = response.body();
    boolean isEncoded = response.header("Content-Encoding") != null;
    var _ = request.ended().thenRun(events::close);
    return response.withBody(
        Body.fedBy(
            feed -> {
              EventRelay relay = new EventRelay(feed);
              relay.read(events);
              // No place is known at which a compressed one could end.
              var _ =
                  request
                      .draining()
                      .thenRun(isEncoded ? relay::reset : () -> relay.drain(request, patience));
            }));
  }

  private void read(Body events) {
    var _ =
        events
            .forEach(this::pass)
            .whenComplete(
                (_, failure) -> {
                  if (failure == null) {
                    feed.finish(events.trailers());
                  } else if (!feed.closed().isDone()) {
                    feed.fail(failure);
                  }
                });
  }

  private synchronized CompletableFuture<Void> pass(byte[] piece) {
    int length = 0;
    // A line may end in CR, LF or both, and the two stay together.
    while (length < piece.length
        && (!isOver() || (followsCarriageReturn && piece[length] == '\n'))) {
      note(piece[length++]);
    }
    feed.offer(length == piece.length ? piece : Arrays.copyOf(piece, length));
    CompletableFuture<Void> wanted = new CompletableFuture<>();
    if (isOver()) {
      feed.finish();
    } else {
      feed.whenWritable(() -> wanted.complete(null));
    }
    return wanted;
  }

  private void note(byte next) {
    if (next != '\r' && next != '\n') {
      // Comments and "retry" are often sent with no blank line after them, and begin no event.
      isInEvent |= !isInLine && next != ':' && next != 'r';
      isInLine = true;
    } else if (next == '\r' || !followsCarriageReturn) {
      isInEvent &= isInLine;
      isInLine = false;
    }
    followsCarriageReturn = next == '\r';
  }

  private boolean isOver() {
    return isDraining && !isInLine && !isInEvent;
  }

  private synchronized void drain(Request request, Duration patience) {
    isDraining = true;
    if (isOver()) {
      feed.finish();
    } else {
      Timer deadline = request.peer().loop().schedule(patience, this::reset);
      var _ = feed.closed().whenComplete((_, _) -> deadline.cancel());
    }
  }

  private void reset() {
    feed.fail(new StreamResetException(StreamResetException.CANCEL));
  }
}

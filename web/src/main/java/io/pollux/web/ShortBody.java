package io.pollux.web;

import io.pollux.core.Timer;
import io.pollux.http.Body;
import io.pollux.http.Headers;
import io.pollux.http.Request;
import io.pollux.http.Reservation;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;

/** Finds out whether a backend's body is a short one, by reading it before its head is passed. */
final class ShortBody {
  private static final int BYTES_MAX = 1024 * 1024;
  private static final Duration TIME_MAX = Duration.ofSeconds(1);

  private ShortBody() {}

  /** Takes the body, and gives it whole. Fails with a {@link TimeoutException} if it is long. */
  static CompletableFuture<Body> read(Request request, Body body) {
    if (body.length() > BYTES_MAX) {
      body.close();
      return tooLong();
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Reservation memory = Reservation.of(request);
    CompletableFuture<Void> read =
        body.forEach(
            piece ->
                bytes.size() + piece.length > BYTES_MAX
                    ? tooLong()
                    // The array grows by doubling.
                    : memory.addAsync(2L * piece.length).thenRun(() -> bytes.writeBytes(piece)));
    Timer deadline =
        request
            .peer()
            .loop()
            .schedule(TIME_MAX, () -> read.completeExceptionally(new TimeoutException()));
    return read.thenApply(_ -> whole(bytes.toByteArray(), body.trailers()))
        .whenComplete(
            (_, _) -> {
              deadline.cancel();
              memory.close();
            });
  }

  private static <T> CompletableFuture<T> tooLong() {
    return CompletableFuture.failedFuture(new TimeoutException());
  }

  private static Body whole(byte[] bytes, Headers trailers) {
    return trailers.isEmpty()
        ? Body.of(bytes)
        : Body.fedBy(
            feed -> {
              feed.offer(bytes);
              feed.finish(trailers);
            });
  }
}

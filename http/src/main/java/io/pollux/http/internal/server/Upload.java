package io.pollux.http.internal.server;

import io.pollux.core.Input;
import io.pollux.http.Body;
import io.pollux.http.internal.BadMessage;
import io.pollux.http.internal.Fields;
import io.pollux.http.internal.RequestLimits;
import io.pollux.http.internal.body.BodyReceiver;
import io.pollux.http.internal.body.IncomingBody;
import io.pollux.http.internal.body.StreamedBody;
import io.pollux.http.internal.stream.ServerStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The body of one request at a server, gathered whole or streamed as its limits say. It lives on
 * the exchange's loop.
 */
final class Upload {
  private final IncomingBody incoming;

  /** Set if a streamed body was too long to read whole. One that had all come cannot fail. */
  private volatile @Nullable BadMessage tooLong;

  /**
   * Begins to receive it.
   *
   * @param arrived whether all of it is here already
   * @param onFailed runs if a streamed body fails
   * @throws BadMessage if its declared length is over the limit
   */
  Upload(ServerStream stream, long length, RequestLimits limits, boolean arrived, Runnable onFailed)
      throws BadMessage {
    boolean streams = limits.streamsBody();
    long maxBytes = streams ? limits.maxStreamBytes() : limits.maxBodyBytes();
    if (length > maxBytes) {
      throw BadMessage.tooLarge(maxBytes);
    }
    boolean isHere = arrived && length <= limits.maxBodyBytes();
    if (!streams || isHere) {
      incoming = new IncomingBody.Gathered(stream, limits.maxBodyBytes(), isHere, streams);
    } else {
      stream.limitBody(maxBytes);
      incoming =
          new IncomingBody.Streamed(
              new BodyReceiver(
                  stream,
                  length,
                  limits.progressNanos(),
                  stream::sendContinue,
                  _ -> onFailed.run()));
    }
  }

  /** Returns the body for a handler that is called at once, or null if it is being gathered. */
  @Nullable Body streamedBody(int maxWholeBytes) {
    return incoming instanceof IncomingBody.Streamed streamed
        ? new StreamedBody(streamed.receiver().buffer, maxWholeBytes, fault -> tooLong = fault)
        : null;
  }

  /** Any thread. */
  boolean isStreamed() {
    return incoming instanceof IncomingBody.Streamed;
  }

  boolean isUnfinished() {
    return incoming instanceof IncomingBody.Streamed streamed && !streamed.receiver().isOver();
  }

  void onData(Input input, int length) {
    incoming.onData(input, length);
  }

  /** Returns the body if it was gathered. A streamed one is with its handler already. */
  @Nullable Body onEnd(Fields trailers) {
    return switch (incoming) {
      case IncomingBody.Gathered gathered -> gathered.end(trailers);
      case IncomingBody.Streamed streamed -> {
        streamed.receiver().onEnd(trailers);
        yield null;
      }
    };
  }

  void setProgressTimeout(long nanos) {
    if (incoming instanceof IncomingBody.Streamed streamed) {
      streamed.receiver().setTimeout(nanos);
    }
  }

  /** Counts a gathered body against its client while the request waits for a permit. */
  void onQueued() {
    if (incoming instanceof IncomingBody.Gathered gathered) {
      gathered.count();
    }
  }

  /** The permit counts a gathered body from now on. */
  void onPermit() {
    if (incoming instanceof IncomingBody.Gathered gathered) {
      gathered.release();
    }
  }

  /** Returns null unless it is streamed, and has failed. */
  @Nullable IOException failure() {
    return tooLong == null && incoming instanceof IncomingBody.Streamed streamed
        ? streamed.receiver().buffer.failure()
        : tooLong;
  }

  /** Returns zero unless the cause is a reason to refuse a request. */
  static int statusFor(IOException cause) {
    return switch (cause) {
      case BadMessage bad -> bad.status;
      case SocketTimeoutException _ -> 408;
      case EOFException _ -> 400;
      default -> 0;
    };
  }

  /** {@code cause} is null if the response ended normally. */
  void close(@Nullable Throwable cause) {
    incoming.close(
        () ->
            cause != null
                ? cause
                : new IOException("the response ended before the request's body had arrived"));
  }
}

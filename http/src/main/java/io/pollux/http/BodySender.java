package io.pollux.http;

import io.pollux.core.Connection;
import io.pollux.core.Output;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Writes one body to a connection, no faster than that takes it. It lives on the connection's loop.
 */
final class BodySender {
  /** How much is written before other connections get their turn. */
  private static final int BYTES_PER_TURN_MAX = 256 * 1024;

  private static final Duration FILE_PROGRESS_CHECK = Duration.ofMillis(100);
  private static final byte[] CRLF = {'\r', '\n'};

  /**
   * Completes once all is written, and fails if the body does. After {@link #stop} it does neither.
   */
  final CompletableFuture<Void> done = new CompletableFuture<>();

  private final Connection connection;
  private final Body body;
  private final @Nullable Conduit conduit;
  private final boolean chunked;
  private final Runnable onProgress;
  private long sentBytes;
  private boolean stopped;
  private boolean watchesFiles;

  /** Opens the body, so that it can be refused before a head is written. */
  BodySender(Connection connection, Body body, boolean mayChunk, Runnable onProgress) {
    this.connection = connection;
    this.body = body;
    this.onProgress = onProgress;
    conduit = body instanceof FileBody ? null : body.open();
    chunked = mayChunk && body.declaredLength() == Body.UNKNOWN_LENGTH;
  }

  /** Like {@link #start}, and a file's progress is told too, at the cost of a timer. */
  void startWatched() {
    watchesFiles = true;
    start();
  }

  void start() {
    if (conduit != null) {
      send(conduit);
      return;
    }
    try {
      ((FileBody) body).sendTo(connection);
      if (watchesFiles) {
        watchFile(Long.MAX_VALUE);
      }
      sentBytes = body.length();
      // Waiting keeps a client that asks for many files and reads none to one descriptor.
      afterFlush(() -> done.complete(null));
    } catch (IOException | RuntimeException e) {
      done.completeExceptionally(e);
    }
  }

  /** A file is one write, so its progress shows only in how much is still queued. */
  private void watchFile(long queuedBefore) {
    long queued = connection.queuedBytes();
    if (queued < queuedBefore) {
      onProgress.run();
    }
    if (queued > 0 && !stopped && !done.isDone()) {
      connection.loop().schedule(FILE_PROGRESS_CHECK, () -> watchFile(queued)).unref();
    }
  }

  long sentBytes() {
    return sentBytes;
  }

  /** Returns whether the peer is owed no more bytes, though the body may have yet to say so. */
  boolean hasWrittenAll() {
    return !done.isCompletedExceptionally()
        && (done.isDone() || conduit == null || (!chunked && sentBytes == body.length()));
  }

  /** Returns whether all of a request has left, so that its connection can take another. */
  static boolean isThrough(@Nullable BodySender sender, Connection connection) {
    return (sender == null || sender.hasWrittenAll()) && connection.queuedBytes() == 0;
  }

  void stop() {
    stopped = true;
    if (conduit != null && !hasWrittenAll()) {
      conduit.giveUp();
    }
  }

  private void send(Conduit source) {
    try {
      for (long turnEnd = sentBytes + BYTES_PER_TURN_MAX; !stopped; ) {
        if (sentBytes >= turnEnd || (!connection.isWritable() && connection.queuedBytes() > 0)) {
          afterFlush(() -> send(source));
          return;
        }
        byte[] piece = source.take();
        if (piece == null) {
          source.whenReadable(() -> OnLoop.post(connection, () -> send(source)));
          return;
        }
        if (piece.length == 0) {
          finish(source.trailers());
          return;
        }
        write(piece);
      }
    } catch (IOException e) {
      done.completeExceptionally(e);
    }
  }

  private void write(byte[] piece) {
    boolean accepted =
        (!chunked || connection.write(Integer.toHexString(piece.length) + "\r\n"))
            && connection.write(piece)
            && (!chunked || connection.write(CRLF));
    if (accepted) {
      sentBytes += piece.length;
      onProgress.run();
    } else {
      stop();
    }
  }

  private void finish(Headers trailers) {
    if (chunked) {
      Output last = new Output().write("0\r\n");
      trailers.writeTo(last);
      connection.write(last.write(CRLF));
    }
    done.complete(null);
  }

  private void afterFlush(Runnable next) {
    var _ =
        connection
            .flushed()
            .whenComplete(
                (_, cause) -> {
                  if (cause != null || !connection.isOpen()) {
                    stop();
                  } else if (!stopped) {
                    onProgress.run();
                    next.run();
                  }
                });
  }
}

package io.pollux.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.checkFromIndexSize;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;

/**
 * Where a streamed body is written. As an {@link OutputStream} it waits for a slow reader, and so
 * is not for a loop; {@link #offer} never waits. Bytes are sent as they come, with no need to
 * flush.
 *
 * @see Body#writtenBy
 * @see Body#fedBy
 */
public final class BodyWriter extends OutputStream {
  private static final int PIECE_BYTES_MAX = 64 * 1024;
  private static final int BACKLOG_BYTES_MAX = 16 * 1024 * 1024;

  private final Conduit conduit;
  private final boolean endsOnClose;
  private volatile Headers trailers = Headers.NONE;
  private volatile boolean closed;

  BodyWriter(Conduit conduit, boolean endsOnClose) {
    this.conduit = conduit;
    this.endsOnClose = endsOnClose;
  }

  /** Writes {@code text} as UTF-8. */
  public void write(String text) throws IOException {
    write(text.getBytes(UTF_8));
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value});
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    checkFromIndexSize(offset, length, bytes.length);
    conduit.requireMayBlock();
    for (int done = 0, count; done < length; done += count) {
      if (!conduit.hasRoom()) {
        conduit.block(conduit::whenRoom);
      }
      count = Math.min(PIECE_BYTES_MAX, length - done);
      if (closed || !conduit.add(Arrays.copyOfRange(bytes, offset + done, offset + done + count))) {
        throw requireNonNullElse(conduit.failure(), new IOException("the body's writer is closed"));
      }
    }
  }

  /** Offers {@code text} as UTF-8. */
  public boolean offer(String text) {
    return offer(text.getBytes(UTF_8));
  }

  /**
   * Writes a copy of {@code bytes} without waiting. Returns false if this is closed, or the body
   * has failed, as it does when its reader has gone or is more than 16 MiB behind.
   */
  public boolean offer(byte[] bytes) {
    if (conduit.heldBytes() > BACKLOG_BYTES_MAX) {
      fail(new IOException("the body's reader is more than 16 MiB behind"));
    }
    return !closed && conduit.add(bytes.clone());
  }

  /**
   * Returns a future that completes when the reader is ready for more, and fails if the body has.
   * Its stages may run on a loop, and must not block.
   */
  public CompletableFuture<Void> writable() {
    CompletableFuture<Void> writable = conduit.newFuture();
    conduit.whenRoom(
        () -> {
          IOException failure = conduit.failure();
          var _ =
              failure == null ? writable.complete(null) : writable.completeExceptionally(failure);
        });
    return writable;
  }

  /** Sets the fields that follow the body. They are sent only if it has no declared length. */
  public void setTrailers(Headers fields) {
    trailers = requireNonNull(fields, "fields");
  }

  /** Fails the body, so that its reader does not take it for complete. */
  public void fail(Throwable cause) {
    conduit.fail(requireNonNull(cause, "cause"));
  }

  /** Refuses further bytes, and ends a body of {@link Body#fedBy}. */
  @Override
  public void close() {
    closed = true;
    // Try-with-resources closes before its exception is seen, so a thread's body ends only as it
    // returns.
    if (endsOnClose) {
      end();
    }
  }

  void end() {
    conduit.end(trailers);
  }
}

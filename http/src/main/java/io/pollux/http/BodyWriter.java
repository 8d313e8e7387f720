package io.pollux.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.checkFromIndexSize;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pollux.core.internal.control.MemoryAccount;
import io.pollux.http.internal.stream.BlockedThread;
import io.pollux.http.internal.stream.BodyBuffer;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Where a streamed body is written, by code that may wait for a slow reader. Bytes are sent as they
 * come, with no need to flush.
 *
 * @see Body#writtenBy
 */
public final class BodyWriter extends OutputStream {

  private final BodyBuffer buffer;
  private volatile Headers trailers = Headers.NONE;
  private volatile boolean closed;

  BodyWriter(BodyBuffer buffer) {
    this.buffer = buffer;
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
    buffer.requireMayBlock();
    int done = addWhileRoom(bytes, offset, offset + length);
    if (done < offset + length) {
      try (BlockedThread writer = new BlockedThread(buffer, bytes)) {
        while (done < offset + length) {
          writer.await(buffer::whenRoom);
          done = addWhileRoom(bytes, done, offset + length);
        }
      }
    }
  }

  /** Returns the index up to which it came. */
  private int addWhileRoom(byte[] bytes, int from, int end) throws IOException {
    int at = from;
    while (at < end && (buffer.hasRoom() || buffer.failure() != null)) {
      int next =
          at + Math.min(Math.min(BodyBuffer.PIECE_BYTES_MAX, buffer.windowBytes()), end - at);
      if (closed || !buffer.add(Arrays.copyOfRange(bytes, at, next))) {
        throw requireNonNullElse(buffer.failure(), new IOException("the body's writer is closed"));
      }
      at = next;
    }
    return at;
  }

  /**
   * Waits until the body's reader, such as a connection, has taken all that was written. The bytes
   * that complete a declared length otherwise wait until the producer returns, so that a body that
   * then fails does not look whole. This sends them too, and the exchange stays open: a server can
   * answer in full, and go on to read the request.
   *
   * @throws IOException if the body fails first
   */
  public void awaitTaken() throws IOException {
    buffer.requireMayBlock();
    try (BlockedThread writer = new BlockedThread(buffer, new byte[0])) {
      writer.await(buffer::whenEmptied);
    }
    IOException failure = buffer.failure();
    if (failure != null) {
      throw failure;
    }
  }

  /**
   * Sets the fields that follow the body. HTTP/1.1 sends them only if it has no declared length.
   */
  public void setTrailers(Headers fields) {
    trailers = requireNonNull(fields, "fields");
  }

  /**
   * Refuses further bytes. The body ends only when its producer returns, since that may yet throw.
   */
  @Override
  public void close() {
    closed = true;
  }

  @Nullable MemoryAccount account() {
    return buffer.account();
  }

  void end() {
    buffer.end(trailers.fields);
  }
}

package io.pollux.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.checkFromIndexSize;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/**
 * Where a streamed body is written, by code that may wait for a slow reader. Bytes are sent as they
 * come, with no need to flush.
 *
 * @see Body#writtenBy
 */
public final class BodyWriter extends OutputStream {
  private static final int PIECE_BYTES_MAX = 64 * 1024;

  private final Conduit conduit;
  private volatile Headers trailers = Headers.NONE;
  private volatile boolean closed;

  BodyWriter(Conduit conduit) {
    this.conduit = conduit;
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

  /** Sets the fields that follow the body. They are sent only if it has no declared length. */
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

  void end() {
    conduit.end(trailers);
  }
}

package io.pollux.http;

import io.pollux.http.internal.body.RealBodyWriter;
import java.io.IOException;
import java.io.OutputStream;

/**
 * The output of a streamed body, for code that may wait for a slow reader. Bytes are sent as they
 * come, with no need to flush.
 *
 * @see Body#writtenBy
 */
public abstract sealed class BodyWriter extends OutputStream permits RealBodyWriter {
  /** Only Pollux extends it. */
  protected BodyWriter() {}

  /** Writes {@code text} as UTF-8. */
  public abstract void write(String text) throws IOException;

  @Override
  public abstract void write(int value) throws IOException;

  @Override
  public abstract void write(byte[] bytes, int offset, int length) throws IOException;

  /**
   * Waits until the body's reader, such as a connection, has taken all that was written. The bytes
   * that complete a declared length otherwise wait until the producer returns, so that a body that
   * then fails does not look whole. This sends them too, and the exchange stays open: a server can
   * answer in full, and go on to read the request.
   *
   * @throws IOException if the body fails first
   */
  public abstract void awaitTaken() throws IOException;

  /**
   * Sets the fields that follow the body. HTTP/1.1 sends them only if it has no declared length.
   */
  public abstract void setTrailers(Headers fields);

  /**
   * Refuses further bytes. The body ends only when its producer returns, since that may yet throw.
   */
  @Override
  public abstract void close();
}

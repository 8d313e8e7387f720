package io.pollux.http;

import static java.util.Objects.checkFromIndexSize;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** A streamed body, for a thread that may block. */
final class BodyStream extends InputStream {
  private final Conduit conduit;
  private ByteBuffer piece = ByteBuffer.allocate(0);

  BodyStream(Conduit conduit) {
    this.conduit = conduit;
  }

  @Override
  public int read() throws IOException {
    return fill() ? piece.get() & 0xff : -1;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    checkFromIndexSize(offset, length, target.length);
    if (length > 0 && !fill()) {
      return -1;
    }
    int count = Math.min(length, piece.remaining());
    piece.get(target, offset, count);
    return count;
  }

  private boolean fill() throws IOException {
    if (!piece.hasRemaining()) {
      piece = ByteBuffer.wrap(conduit.await());
    }
    return piece.hasRemaining();
  }

  @Override
  public int available() {
    return piece.remaining();
  }

  @Override
  public void close() {
    conduit.giveUp();
  }
}

package io.pollux.httpserver;

import io.pollux.http.Body;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.CompletableFuture;

/** A request's body that may still be arriving, which tells when its handler is done with it. */
final class RequestStream extends InputStream {
  private final InputStream source;
  private final long length;
  private final CompletableFuture<Void> done;
  private long readBytes;

  RequestStream(Body body, CompletableFuture<Void> done) {
    source = body.stream();
    length = body.length();
    this.done = done;
  }

  @Override
  public int read() throws IOException {
    int next = source.read();
    count(next < 0 ? -1 : 1);
    return next;
  }

  @Override
  public int read(byte[] target, int offset, int wanted) throws IOException {
    int count = source.read(target, offset, wanted);
    count(count);
    return count;
  }

  private void count(int bytes) {
    readBytes += Math.max(0, bytes);
    if (bytes < 0 || readBytes == length) {
      done.complete(null);
    }
  }

  @Override
  public int available() throws IOException {
    return source.available();
  }

  @Override
  public void close() throws IOException {
    source.close();
    done.complete(null);
  }
}

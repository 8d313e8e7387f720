package io.pollux.httpserver;

import static java.util.Objects.checkFromIndexSize;
import static java.util.Objects.requireNonNull;

import io.pollux.http.Body;
import io.pollux.http.BodyWriter;
import io.pollux.http.Request;
import io.pollux.http.Response;
import io.pollux.http.StreamResetException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * A response's body, as its handler writes it. A small one of known length is held, and leaves with
 * its head in one write. Any other goes through a buffer to a {@link BodyWriter}, which makes the
 * handler wait for a slow client.
 */
final class ResponseStream extends OutputStream {
  /** The longest body that passes in one piece, either way. */
  static final int WHOLE_BYTES_MAX = 64 * 1024;

  private static final int BUFFER_BYTES = 8 * 1024;
  private static final byte[] NONE = new byte[0];

  private final Request request;
  private final CompletableFuture<Response> reply;
  private @Nullable Response head;
  private @Nullable Flow flow;
  private long length;
  private long written;
  private byte[] buffer = NONE;
  private int buffered;
  private boolean closed;

  ResponseStream(Request request, CompletableFuture<Response> reply) {
    this.request = request;
    this.reply = reply;
  }

  void sendWithoutBody(Response whole) {
    head = whole;
    closed = true;
    reply.complete(whole);
  }

  void begin(Response withoutBody, long bodyLength) {
    head = withoutBody;
    length = bodyLength;
    boolean small = length != Body.UNKNOWN_LENGTH && length <= WHOLE_BYTES_MAX;
    buffer = new byte[small ? (int) length : BUFFER_BYTES];
    if (!small) {
      var _ = flowing();
    }
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value});
  }

  @Override
  public void write(byte[] bytes, int offset, int count) throws IOException {
    checkFromIndexSize(offset, count, bytes.length);
    requireHead();
    if (count == 0) {
      return;
    }
    if (closed) {
      throw new IOException("the response has ended");
    }
    if (length != Body.UNKNOWN_LENGTH && count > length - written) {
      throw failure("more than the " + length + " bytes that sendResponseHeaders declared");
    }
    if (count > buffer.length - buffered) {
      drain();
    }
    if (count > buffer.length) {
      flowing().writer().write(bytes, offset, count);
    } else {
      System.arraycopy(bytes, offset, buffer, buffered, count);
      buffered += count;
    }
    written += count;
    // Programs get away with never closing a body of which they have written all. But its end is
    // the end of the request's body too, so one that the JDK would still hold back waits.
    if (written == length && (count >= BUFFER_BYTES || hasWholeRequest())) {
      close();
    }
  }

  @Override
  public void flush() throws IOException {
    requireHead();
    if (written == length) {
      close();
    } else if (!closed) {
      drain();
    }
  }

  private boolean hasWholeRequest() {
    long bytes = request.body().length();
    return bytes != Body.UNKNOWN_LENGTH && bytes <= WHOLE_BYTES_MAX;
  }

  private void drain() throws IOException {
    flowing().writer().write(buffer, 0, buffered);
    buffered = 0;
  }

  @Override
  public void close() throws IOException {
    Response begun = requireHead();
    if (closed) {
      return;
    }
    if (written < length) {
      throw failure(
          "only " + written + " of the " + length + " bytes that sendResponseHeaders declared");
    }
    closed = true;
    if (flow == null) {
      reply.complete(begun.withBody(Body.of(buffer)));
    } else {
      flow.tail.complete(Arrays.copyOf(buffer, buffered));
    }
  }

  /** Cuts the response off, unless it is complete. */
  void abort() {
    closed = true;
    if (!reply.completeExceptionally(reset()) && flow != null) {
      flow.tail.cancel(false);
    }
  }

  private static StreamResetException reset() {
    return new StreamResetException(2); // INTERNAL_ERROR, in RFC 9113
  }

  private IOException failure(String what) {
    abort();
    return new IOException("the response has " + what);
  }

  private Response requireHead() throws IOException {
    if (head == null) {
      throw new IOException("sendResponseHeaders must come before the response's body");
    }
    return head;
  }

  private Flow flowing() {
    if (flow == null) {
      flow = new Flow(request);
      reply.complete(requireNonNull(head).withBody(Body.writtenBy(length, flow)));
    }
    return flow;
  }

  /**
   * Lends its writer to the handler's thread, and keeps the body open until that has the last
   * bytes.
   */
  private static final class Flow implements Body.Producer {
    final CompletableFuture<byte[]> tail = new CompletableFuture<>();
    private final CompletableFuture<BodyWriter> lent = new CompletableFuture<>();
    private final Request request;

    Flow(Request request) {
      this.request = request;
    }

    @Override
    public void writeTo(BodyWriter writer) throws Exception {
      lent.complete(writer);
      try {
        writer.write(tail.get());
      } catch (CancellationException _) {
        throw reset();
      }
    }

    BodyWriter writer() throws IOException {
      if (!lent.isDone()) {
        var _ =
            request
                .ended()
                .thenAccept(how -> lent.completeExceptionally(new IOException(how.toString())));
      }
      try {
        return lent.get();
      } catch (ExecutionException e) {
        throw new IOException("the exchange has ended", e.getCause());
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("interrupted while the response was beginning");
      }
    }
  }
}

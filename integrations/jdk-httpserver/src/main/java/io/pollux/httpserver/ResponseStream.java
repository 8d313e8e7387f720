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

  /** Completes once ending the exchange can cost the handler none of the request's body. */
  final CompletableFuture<Void> requestDone = new CompletableFuture<>();

  private final Request request;
  private final CompletableFuture<Response> reply;
  private final Runnable onClosed;
  private @Nullable Response head;
  private @Nullable Flow flow;
  private long length;
  private long written;
  private byte[] buffer = NONE;
  private int buffered;
  private boolean closed;

  /** {@code onClosed} runs when the handler has given all of the response. */
  ResponseStream(Request request, CompletableFuture<Response> reply, Runnable onClosed) {
    this.request = request;
    this.reply = reply;
    this.onClosed = onClosed;
    long requestBytes = request.body().length();
    if (requestBytes != Body.UNKNOWN_LENGTH && requestBytes <= WHOLE_BYTES_MAX) {
      requestDone.complete(null);
    }
  }

  void sendWithoutBody(Response whole) {
    head = whole;
    closed = true;
    onClosed.run();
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
    // Programs get away with never closing a body of which they have written all. The JDK sends a
    // large write at once, and holds a small one back.
    if (written == length && (count >= BUFFER_BYTES || requestDone.isDone())) {
      flush();
    }
  }

  @Override
  public void flush() throws IOException {
    requireHead();
    if (closed) {
      return;
    }
    if (written == length && requestDone.isDone()) {
      close();
      return;
    }
    drain();
    Flow open = flowing();
    open.awaitSent();
    if (written == length) {
      // The client has the whole response, but its end would be the end of the request's body too.
      var _ = requestDone.thenRun(() -> open.tail.complete(NONE));
    }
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
    onClosed.run();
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
      return await(lent);
    }

    /** Waits until the kernel has all that was written. */
    void awaitSent() throws IOException {
      writer().awaitTaken();
      await(request.peer().flushed());
    }

    private static <T> T await(CompletableFuture<T> step) throws IOException {
      try {
        return step.get();
      } catch (ExecutionException e) {
        throw new IOException("the exchange has ended", e.getCause());
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("interrupted while the response was being sent");
      }
    }
  }
}

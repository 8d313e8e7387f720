package io.pollux.http.internal.server;

import static java.util.Objects.requireNonNull;

import io.pollux.core.HandlerFactory;
import io.pollux.core.Input;
import io.pollux.core.Timer;
import io.pollux.core.internal.control.MemoryAccount;
import io.pollux.http.Body;
import io.pollux.http.InMemoryServer;
import io.pollux.http.Response;
import io.pollux.http.internal.BadMessage;
import io.pollux.http.internal.Field;
import io.pollux.http.internal.Fields;
import io.pollux.http.internal.Limits;
import io.pollux.http.internal.Origin;
import io.pollux.http.internal.RealHeaders;
import io.pollux.http.internal.RequestHead;
import io.pollux.http.internal.ResponseHead;
import io.pollux.http.internal.body.BodyBuffer;
import io.pollux.http.internal.body.RealBody;
import io.pollux.http.internal.body.StreamedBody;
import io.pollux.http.internal.body.WholeBody;
import io.pollux.http.internal.message.RealRequest;
import io.pollux.http.internal.message.RealResponse;
import io.pollux.http.internal.stream.FileRegion;
import io.pollux.http.internal.stream.NoAccount;
import io.pollux.http.internal.stream.ServerStream;
import io.pollux.scheduler.internal.Communicator;
import io.pollux.scheduler.internal.LoopContext;
import io.pollux.scheduler.internal.server.Deadlines;
import io.pollux.scheduler.internal.server.ServedPeer;
import java.io.IOException;
import java.net.SocketException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One request to an {@link InMemoryServer}. It lives on one of the scheduler's loops. */
public final class InMemoryStream implements ServerStream {
  private static final int CRLF_BYTES = 2;

  private final Communicator communicator;
  private final LoopContext context;
  private final InMemoryPeer peer;
  private final Limits limits;
  private final RealRequest request;
  private final CompletableFuture<Response> response;
  private final ServerStream.Listener listener;
  private @Nullable BodyBuffer out;
  private @Nullable Timer receiveTimer;
  private CompletableFuture<?> credit = CompletableFuture.completedFuture(null);
  private long maxBytes = Long.MAX_VALUE;
  private long receivedBytes;
  private long consumedBytes;
  private long sentBytes;
  private boolean reading = true;
  private boolean closed;

  public InMemoryStream(ServedHandler served, Limits limits, RealRequest request) {
    this.limits = limits;
    this.request = request;
    communicator = served.server.communicator;
    context = communicator.contexts.next();
    peer =
        new InMemoryPeer(
            context,
            communicator,
            () -> context.post(() -> reset(new SocketException("the peer was aborted"))));
    response = context.loop.newFuture();
    listener = new ExchangeFactory(served).apply(this);
  }

  public CompletableFuture<Response> start() {
    context.loop.execute(this::begin);
    var _ =
        response.whenComplete(
            (_, failure) -> {
              if (failure != null) {
                context.post(() -> reset(failure));
              }
            });
    return response;
  }

  // The request

  private void begin() {
    Origin origin = request.origin();
    Fields fields = request.headers().fields;
    if (!fields.has(Field.HOST)) {
      fields = fields.plus(Field.HOST.title, origin == null ? "localhost" : origin.authority());
    }
    RealBody body = request.body();
    if (body.declaredLength() != 0 || !RealRequest.EXPECT_NO_BODY.contains(request.method())) {
      fields = withLength(fields, body.declaredLength());
    }
    RequestHead head =
        new RequestHead(request.method(), request.target(), fields, body.declaredLength());
    try {
      check(head);
    } catch (BadMessage refused) {
      body.close();
      listener.onFailure(refused);
      return;
    }
    listener.onHead(head, false);
    var _ =
        body.forEach(
                piece ->
                    CompletableFuture.completedFuture(piece)
                        .thenComposeAsync(this::deliver, context.loop))
            .whenComplete((_, failure) -> context.post(() -> end(body, failure)));
  }

  /** Measures a head as HTTP/1.1 would have spelled it. */
  private void check(RequestHead head) throws BadMessage {
    int lineBytes = (head.method() + " " + head.target() + " " + version()).length();
    if (lineBytes > limits.maxLineBytes()) {
      throw new BadMessage(
          414, "the first line is over maxLineBytes (" + limits.maxLineBytes() + ")");
    }
    checkFields(lineBytes + CRLF_BYTES + head.fields().size());
    var _ = head.expectsContinue();
  }

  private void checkFields(int bytes) throws BadMessage {
    if (bytes + CRLF_BYTES > limits.maxHeadBytes()) {
      throw new BadMessage(
          431, "the header fields are over maxHeadBytes (" + limits.maxHeadBytes() + ")");
    }
  }

  /** A wire would have added this field. */
  private static Fields withLength(Fields fields, long length) {
    String name = Field.CONTENT_LENGTH.title;
    return length == Fields.UNKNOWN_LENGTH ? fields.without(name) : fields.with(name, "" + length);
  }

  /** Returns a future for when the next piece may come. */
  private CompletableFuture<?> deliver(byte[] piece) {
    receivedBytes += piece.length;
    if (reading && receivedBytes > maxBytes) {
      listener.onFailure(BadMessage.tooLarge(maxBytes));
    }
    if (!reading) {
      return CompletableFuture.failedFuture(
          new IOException("the server takes no more of the body"));
    }
    credit = new CompletableFuture<>();
    listener.onData(Input.of(piece), piece.length);
    consumed(0);
    return credit;
  }

  private void end(Body body, @Nullable Throwable failure) {
    cancelReceiveTimer();
    if (reading && failure == null) {
      Fields trailers = RealHeaders.fieldsOf(body.trailers());
      try {
        checkFields(trailers.size());
        listener.onEnd(trailers);
      } catch (BadMessage refused) {
        listener.onFailure(refused);
      }
    } else if (reading) {
      reset(requireNonNull(failure));
    }
  }

  @Override
  public void consumed(int bytes) {
    consumedBytes += bytes;
    if (receivedBytes - consumedBytes < BodyBuffer.WINDOW_BYTES) {
      credit.complete(null);
    }
  }

  @Override
  public void limitBody(long bytes) {
    maxBytes = bytes;
  }

  @Override
  public void setReceiveTimeout(long nanos) {
    cancelReceiveTimer();
    if (nanos > 0) {
      receiveTimer =
          context.loop.schedule(
              Duration.ofNanos(nanos), () -> listener.onFailure(Deadlines.late(nanos)));
    }
  }

  private void cancelReceiveTimer() {
    if (receiveTimer != null) {
      receiveTimer.cancel();
    }
  }

  @Override
  public void stopReading() {
    reading = false;
    cancelReceiveTimer();
    credit.complete(null);
  }

  @Override
  public boolean wasHeldBack() {
    return !credit.isDone();
  }

  // The response

  @Override
  public void writeInterim(ResponseHead head) {
    Consumer<Response> heard = request.extras.onInterim();
    if (heard != null && out == null && !closed) {
      heard.accept(RealResponse.received(head, Body.empty()));
    }
  }

  @Override
  public void writeWhole(ResponseHead head, byte @Nullable [] body) {
    if (!closed) {
      sentBytes = body == null ? 0 : body.length;
      communicator.complete(
          response, received(head, body == null ? Body.empty() : new WholeBody(body)), null);
      close(null);
    }
  }

  @Override
  public void writeHead(ResponseHead head) {
    BodyBuffer buffer = new BodyBuffer(head.length(), context.loop);
    buffer.whenFailed(cause -> context.post(() -> reset(cause)));
    out = buffer;
    communicator.complete(
        response,
        received(head, new StreamedBody(buffer, Limits.WHOLE_BYTES_MAX, BadMessage::fromServer)),
        null);
  }

  private static Response received(ResponseHead head, Body body) {
    Fields fields = withLength(head.fields(), head.length());
    return RealResponse.received(new ResponseHead(head.status(), fields, head.length()), body);
  }

  @Override
  public int writableBytes() {
    BodyBuffer buffer = requireNonNull(out);
    if (!closed && buffer.hasRoom()) {
      return BodyBuffer.PIECE_BYTES_MAX;
    }
    buffer.whenRoom(() -> context.post(listener::onWritable));
    return 0;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    sentBytes +=
        requireNonNull(out).add(Arrays.copyOfRange(bytes, offset, offset + length)) ? length : 0;
  }

  @Override
  public boolean writeFile(FileRegion region) {
    return false;
  }

  @Override
  public void writeEnd(Fields trailers) {
    requireNonNull(out).end(trailers);
    context.post(() -> close(null));
  }

  @Override
  public long sentBytes() {
    return sentBytes;
  }

  // Ending

  @Override
  public void reset(Throwable cause) {
    if (!closed) {
      IOException cut = new IOException("the response was cut off: " + cause.getMessage(), cause);
      if (out == null) {
        communicator.complete(response, null, cut);
      } else {
        out.fail(cut);
      }
      close(cause);
    }
  }

  private void close(@Nullable Throwable cause) {
    if (!closed) {
      closed = true;
      stopReading();
      listener.onClose(cause);
      peer.onGone();
    }
  }

  // What only a wire has

  @Override
  public LoopContext context() {
    return context;
  }

  @Override
  public MemoryAccount account() {
    return NoAccount.INSTANCE;
  }

  @Override
  public ServedPeer<?> peer() {
    return peer;
  }

  @Override
  public String version() {
    return "HTTP/1.1";
  }

  @Override
  public void sendContinue() {}

  @Override
  public boolean offersUpgrade(String protocol) {
    return false;
  }

  @Override
  public void handOver(ResponseHead head, HandlerFactory next) {
    reset(new IOException("a tunnel needs a connection, which a server in memory does not have"));
  }
}

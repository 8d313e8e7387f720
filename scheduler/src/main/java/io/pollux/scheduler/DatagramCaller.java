package io.pollux.scheduler;

import static java.util.Objects.requireNonNull;

import io.pollux.core.Datagram;
import io.pollux.core.DatagramHandler;
import io.pollux.core.Input;
import io.pollux.core.Output;
import io.pollux.core.Payload;
import io.pollux.core.UdpSocket;
import io.pollux.scheduler.internal.Lane;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.SocketAddress;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** The sender of one datagram, which holds one request. */
final class DatagramCaller<In, Out> extends Caller<In, Out> {
  private final UdpSocket socket;
  private final InetSocketAddress sender;
  private final InetSocketAddress local;
  private final Codec<In, Out> codec;
  private final CompletableFuture<Void> gone;

  private DatagramCaller(Serving<In, Out> serving, Lane lane, Datagram datagram) {
    super(serving, lane);
    socket = datagram.socket();
    sender = datagram.sender();
    local = datagram.localAddress();
    codec = serving.settings.protocol().newCodec();
    gone = lane.loop.newFuture();
  }

  /** A service that is full or draining drops datagrams, as the network would. */
  static <In, Out> DatagramHandler handler(Serving<In, Out> serving, Lane lane) {
    return new DatagramHandler() {
      @Override
      public void onDatagram(Datagram datagram) {
        DatagramCaller<In, Out> caller = new DatagramCaller<>(serving, lane, datagram);
        if (!serving.isDraining() && serving.tryAcquire()) {
          caller.serve(datagram);
        } else {
          serving.tally.countFailure(Tally.REFUSED);
        }
      }

      @Override
      public void onShutdown(UdpSocket socket) {
        serving.drain();
      }
    };
  }

  private void serve(Datagram datagram) {
    Request<In, Out> request;
    try {
      Input input = datagram.input();
      int size = input.available();
      In message = datagram.isTruncated() ? null : codec.decode(input);
      if (message == null || input.available() > 0) {
        throw new ProtocolException("a datagram of " + size + " bytes is not exactly one message");
      }
      request =
          new Request<>(this, message, serving.settings.protocol().decodedId(codec), size, false);
    } catch (Throwable malformed) {
      // No error reply: the sender's address may be forged, or be another such service.
      report("a request could not be read", malformed);
      serving.tally.countFailure(Tally.BAD_REQUEST);
      serving.release(0);
      return;
    }
    serving.dispatch(request);
  }

  @Override
  void onEnded(Request<In, Out> request) {
    Throwable failure = request.failure;
    if (failure == null && request.reply != null) {
      failure = send(request.id, request.reply);
    }
    Out apology = failure == null ? null : serving.errorReply(this, failure);
    if (apology != null) {
      var _ = send(request.id, apology);
    }
    request.settle();
    serving.communicator.complete(gone, null, null);
  }

  /** Returns what the encoder threw. */
  private @Nullable Throwable send(int id, Out message) {
    try {
      Output output = lane.output();
      serving.settings.protocol().encode(codec, id, message, output);
      socket.send(output, sender, local);
      return null;
    } catch (Throwable thrown) {
      report("a message could not be encoded", thrown);
      return thrown;
    }
  }

  @Override
  public SocketAddress remoteAddress() {
    return sender;
  }

  @Override
  public @Nullable SSLSession tlsSession() {
    return null;
  }

  @Override
  public boolean push(Out message) {
    requireNonNull(message, "message");
    return socket.isOpen()
        && lane.run(
            () -> {
              var _ = send(MultiplexedCodec.PUSH_ID, message);
            });
  }

  @Override
  public boolean pushEncoded(Payload message) {
    return socket.send(message.toByteArray(), 0, message.size(), sender, local);
  }

  /** A datagram leaves with its turn, or is dropped. */
  @Override
  public CompletableFuture<Void> flushed() {
    return serving.communicator.following(CompletableFuture.completedFuture(null));
  }

  @Override
  public void abort() {}

  @Override
  public boolean isWritable() {
    return socket.isOpen();
  }

  @Override
  public void close() {}

  @Override
  public CompletableFuture<Void> closed() {
    return gone.copy();
  }
}

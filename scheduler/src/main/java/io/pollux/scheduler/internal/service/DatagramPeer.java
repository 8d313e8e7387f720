package io.pollux.scheduler.internal.service;

import io.pollux.core.Datagram;
import io.pollux.core.DatagramHandler;
import io.pollux.core.EventLoop;
import io.pollux.core.Input;
import io.pollux.core.Output;
import io.pollux.core.Payload;
import io.pollux.core.UdpSocket;
import io.pollux.scheduler.Codec;
import io.pollux.scheduler.MultiplexedCodec;
import io.pollux.scheduler.internal.LoopContext;
import io.pollux.scheduler.internal.Messages;
import io.pollux.scheduler.internal.RequestCounters;
import io.pollux.scheduler.internal.server.ServedPeer;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.SocketAddress;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** The sender of one datagram, which holds one request. */
public final class DatagramPeer<In, Out> extends ServedPeer<Out> implements ServicePeer<In, Out> {
  private final CodecService<In, Out> service;
  private final LoopContext context;

  private final UdpSocket socket;
  private final InetSocketAddress sender;
  private final InetSocketAddress local;
  private final Codec<In, Out> codec;
  private final CompletableFuture<Void> gone;

  private DatagramPeer(CodecService<In, Out> service, LoopContext context, Datagram datagram) {
    this.service = service;
    this.context = context;
    socket = datagram.socket();
    sender = datagram.sender();
    local = datagram.localAddress();
    codec = service.settings.protocol().newCodec();
    gone = context.loop.newFuture();
  }

  /** A service that is full or draining drops datagrams, as the network would. */
  public static <In, Out> DatagramHandler handler(
      CodecService<In, Out> service, LoopContext context) {
    return new DatagramHandler() {
      @Override
      public void onDatagram(Datagram datagram) {
        DatagramPeer<In, Out> from = new DatagramPeer<>(service, context, datagram);
        if (!service.server.isDraining()
            && (!service.usesPermits || service.server.admission.tryAcquire(0))) {
          from.serve(datagram);
        } else {
          service.server.counters.countFailure(RequestCounters.REFUSED);
        }
      }

      @Override
      public void onShutdown(UdpSocket socket) {
        service.server.drain();
      }
    };
  }

  private void serve(Datagram datagram) {
    ServiceRequest<In, Out> request;
    try {
      Input input = datagram.input();
      int size = input.available();
      In message = datagram.isTruncated() ? null : codec.decode(input);
      if (message == null || input.available() > 0) {
        throw new ProtocolException("a datagram of " + size + " bytes is not exactly one message");
      }
      request =
          new ServiceRequest<>(
              this,
              message,
              service.settings.protocol().decodedId(codec),
              Math.max(0, codec.heapBytes(size)),
              false);
    } catch (Throwable malformed) {
      // No error reply: the sender's address may be forged, or be another such service.
      report("a request could not be read", malformed);
      service.server.counters.countFailure(RequestCounters.BAD_REQUEST);
      service.release(0);
      return;
    }
    if (!service.usesPermits || service.server.admission.tryResize(request.sizeBytes)) {
      service.server.communicator.dispatch(request);
    } else {
      service.server.counters.countFailure(RequestCounters.REFUSED);
    }
  }

  @Override
  public CodecService<In, Out> service() {
    return service;
  }

  @Override
  public LoopContext context() {
    return context;
  }

  @Override
  public ServedPeer<Out> peer() {
    return this;
  }

  @Override
  public EventLoop loop() {
    return context.loop;
  }

  @Override
  public void onEnded(ServiceRequest<In, Out> request) {
    Throwable failure = request.failure;
    if (failure == null && request.reply != null) {
      failure = send(request.id, request.reply);
    }
    Out errorReply = failure == null ? null : service.errorReply(this, failure);
    if (errorReply != null) {
      var _ = send(request.id, errorReply);
    }
    request.settle();
    service.server.communicator.complete(gone, null, null);
  }

  /** Returns what the encoder threw. */
  private @Nullable Throwable send(int id, Out message) {
    try {
      Output output = context.output();
      service.settings.protocol().encode(codec, id, message, output);
      socket.send(output, sender, local);
      return null;
    } catch (Throwable thrown) {
      report("a message could not be encoded", thrown);
      return thrown;
    }
  }

  @Override
  public SocketAddress localAddress() {
    return local;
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

    Out taken = Messages.take(message);
    return socket.isOpen()
        && context.run(
            () -> {
              var _ = send(MultiplexedCodec.PUSH_ID, taken);
            });
  }

  @Override
  public boolean pushEncoded(Payload message) {
    return socket.send(message.toByteArray(), 0, message.size(), sender, local);
  }

  /** A datagram leaves with its turn, or is dropped. */
  @Override
  public CompletableFuture<Void> flushed() {
    return service.server.communicator.following(CompletableFuture.completedFuture(null));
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

package io.pollux.scheduler.internal.service;

import io.pollux.core.internal.control.Budget;
import io.pollux.scheduler.AsyncHandler;
import io.pollux.scheduler.Peer;
import io.pollux.scheduler.internal.codec.ProtocolRules;
import io.pollux.scheduler.internal.server.ServedPeer;
import io.pollux.scheduler.internal.server.Server;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The protocol and the handler of one service, which its connections or datagrams share. */
public final class CodecService<In, Out> {
  final Server server;
  final Settings<In, Out> settings;
  final int depth;

  /** A handler that returns its reply on the loop leaves nothing unfinished to count. */
  final boolean usesPermits;

  /** Only the loop may encode, so a reply of the program's own type counts as the last one did. */
  volatile int lastReplyBytes;

  private final AsyncHandler<In, Out> handler;

  public record Settings<In, Out>(
      ProtocolRules<In, Out> protocol,
      int maxPerConnection,
      Consumer<? super Peer<Out>> onConnect,
      Function<Throwable, @Nullable Out> errorReply,
      @Nullable Function<Throwable, @Nullable Out> badRequestReply) {}

  public CodecService(
      Server server,
      Settings<In, Out> settings,
      AsyncHandler<In, Out> handler,
      boolean repliesByReturning) {
    this.server = server;
    this.settings = settings;
    this.handler = handler;
    usesPermits = !(repliesByReturning && server.communicator.handlersOnLoop);
    depth = settings.protocol.depth(settings.maxPerConnection);
  }

  void noteEncoded(int bytes) {
    if (bytes > Budget.FREE_BYTES || lastReplyBytes > 0) {
      lastReplyBytes = bytes > Budget.FREE_BYTES ? bytes : 0;
    }
  }

  void release(long sizeBytes) {
    if (usesPermits) {
      server.admission.release(sizeBytes);
    }
  }

  void handle(In message, ServiceRequest<In, Out> request) throws Exception {
    if (server.isForced()) {
      request.settle();
    } else {
      handler.handle(message, request);
    }
  }

  @Nullable Out errorReply(ServedPeer<Out> peer, Throwable failure) {
    return apply(settings.errorReply, peer, failure);
  }

  /** Returns the last message for a client whose request was malformed or late. */
  @Nullable Out badRequestReply(ServedPeer<Out> peer, Throwable cause) {
    server.countBadRequest(cause);
    if (settings.badRequestReply != null) {
      return apply(settings.badRequestReply, peer, cause);
    }
    peer.report("a request could not be read", cause);
    return errorReply(peer, cause);
  }

  private @Nullable Out apply(
      Function<Throwable, @Nullable Out> reply, ServedPeer<Out> peer, Throwable cause) {
    try {
      return reply.apply(cause);
    } catch (Throwable thrown) {
      peer.report("an error reply could not be made", thrown);
      return null;
    }
  }
}

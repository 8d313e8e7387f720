package io.pollux.scheduler;

import io.pollux.scheduler.internal.LoopContext;
import io.pollux.scheduler.internal.server.PeerEndpoint;

/** A connection or a datagram, as the requests that came by it see it. */
interface ServicePeer<In, Out> extends PeerEndpoint<Out> {
  CodecService<In, Out> service();

  LoopContext context();

  /** Returns what handlers get. */
  Peer<Out> peer();

  /** On the loop: the request has its reply or its failure. */
  void onEnded(ServiceRequest<In, Out> request);

  /** On the loop: the handler that took the connection over for this request has done. */
  default void onHandedBack(ServiceRequest<In, Out> request) {}

  default boolean isClosing() {
    return false;
  }
}

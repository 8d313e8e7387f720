package io.pollux.scheduler.internal.service;

import io.pollux.core.internal.control.ConnectionControl;
import io.pollux.scheduler.internal.LoopContext;
import io.pollux.scheduler.internal.server.ServedPeer;
import org.jspecify.annotations.Nullable;

/** The source of a request: a connection or a datagram. */
interface ServicePeer<In, Out> {
  CodecService<In, Out> service();

  LoopContext context();

  /** Returns what handlers get. */
  ServedPeer<Out> peer();

  /** On the loop: the request has its reply or its failure. */
  void onEnded(ServiceRequest<In, Out> request);

  /** On the loop: the handler that took the connection over for this request has done. */
  default void onHandedBack(ServiceRequest<In, Out> request) {}

  /** Any thread. Returns null if its replies need no reserving. */
  default @Nullable ConnectionControl memory() {
    return null;
  }

  default boolean isClosing() {
    return false;
  }
}

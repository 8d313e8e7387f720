package io.pollux.scheduler;

import io.pollux.core.EventLoop;
import io.pollux.scheduler.internal.Lane;

/** The service's side of a {@link Peer}. */
abstract class Caller<In, Out> extends Peer<Out> {
  final Serving<In, Out> serving;
  final Lane lane;

  Caller(Serving<In, Out> serving, Lane lane) {
    this.serving = serving;
    this.lane = lane;
  }

  /** On the loop: the request has its reply or its failure. */
  abstract void onEnded(Request<In, Out> request);

  /** On the loop: the handler that took the connection over for this request has done. */
  void onHandedBack(Request<In, Out> request) {}

  boolean isClosing() {
    return false;
  }

  @Override
  public final EventLoop loop() {
    return lane.loop;
  }

  final void report(String what, Throwable cause) {
    lane.loop.report(what + ", for the client at " + remoteAddress(), cause);
  }
}

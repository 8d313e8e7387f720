package io.pollux.scheduler;

import static java.util.Objects.requireNonNull;

import io.pollux.core.HandlerFactory;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A request from its arrival until its permit is given back. Running it runs its handler. */
final class Request<In, Out> extends Session<Out> implements Runnable {
  /** It has its outcome, and no other will be taken. */
  private static final int ENDED = 1;

  /** Its handler has returned. */
  private static final int RETURNED = 2;

  /** Its outcome has been written, or never will be. */
  private static final int SETTLED = 4;

  final int id;

  // Written by whoever ends it, before the loop is told.
  @Nullable Out reply;
  @Nullable Throwable failure;
  @Nullable HandlerFactory successor;

  /** Whether its handler was told that the connection stays, and so may have told the peer. */
  boolean promisedMore;

  /** Whether the loop has been told. */
  boolean ready;

  /** Whether the loop has been asked to take the connection back. */
  boolean handedBack;

  private final Caller<In, Out> caller;
  private final long sizeBytes;
  private final boolean mayTakeOver;
  private final AtomicInteger state = new AtomicInteger();
  private @Nullable In message;

  /** The caller holds a permit for it, if the service uses them. */
  Request(
      Caller<In, Out> caller, @Nullable In message, int id, long sizeBytes, boolean mayTakeOver) {
    this.caller = caller;
    this.message = message;
    this.id = id;
    this.sizeBytes = sizeBytes;
    this.mayTakeOver = mayTakeOver;
    caller.serving.charge(sizeBytes);
  }

  @Override
  public void run() {
    In request = requireNonNull(message);
    message = null;
    try {
      caller.serving.handle(request, this);
    } catch (Throwable thrown) {
      failInstead(thrown);
      return;
    }
    advance(RETURNED);
  }

  /** Ends a request whose handler threw, or will not run. */
  void failInstead(Throwable cause) {
    report("a handler failed", cause);
    end(null, cause, null);
    advance(RETURNED);
  }

  @Override
  public Peer<Out> peer() {
    return caller;
  }

  @Override
  public boolean reply(@Nullable Out value) {
    return end(value, null, null);
  }

  @Override
  public boolean fail(Throwable cause) {
    report("a handler failed", cause);
    return end(null, cause, null);
  }

  @Override
  public void report(String what, Throwable cause) {
    requireNonNull(cause, "cause");
    if (!caller.serving.isOver()) { // else the shutdown has pulled the ground from under it
      caller.report(what, cause);
      caller.serving.tally.countFailure(Tally.HANDLER);
    }
  }

  @Override
  public boolean takeOver(@Nullable Out value, HandlerFactory next) {
    if (!mayTakeOver) {
      throw new IllegalStateException(
          "takeOver needs a connection, and a request that Protocol.mayTakeOverIf has marked");
    }
    return end(value, null, requireNonNull(next, "next"));
  }

  @Override
  public void handBack() {
    caller.lane.post(() -> caller.onHandedBack(this));
  }

  @Override
  public boolean isLast() {
    promisedMore = !caller.isClosing();
    return !promisedMore;
  }

  private boolean end(
      @Nullable Out value, @Nullable Throwable cause, @Nullable HandlerFactory next) {
    if ((advance(ENDED) & ENDED) != 0) {
      return false;
    }
    caller.serving.tally.countReply();
    reply = value;
    failure = cause;
    successor = next;
    if (caller.lane.loop.inLoop()) {
      caller.onEnded(this);
      return true;
    }
    return caller.lane.post(() -> caller.onEnded(this));
  }

  void settle() {
    advance(ENDED | SETTLED);
  }

  /** Sets bits, and returns the state before. */
  private int advance(int bits) {
    int before = state.getAndAccumulate(bits, (old, added) -> old | added);
    int finished = RETURNED | SETTLED;
    if ((before & finished) != finished && ((before | bits) & finished) == finished) {
      caller.serving.release(sizeBytes);
    }
    return before;
  }
}

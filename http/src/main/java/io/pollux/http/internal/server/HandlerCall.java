package io.pollux.http.internal.server;

import static java.util.Objects.requireNonNull;

import io.pollux.http.HttpException;
import io.pollux.http.Reply;
import io.pollux.http.Request;
import io.pollux.http.internal.message.LaterReply;
import io.pollux.http.internal.message.RealResponse;
import io.pollux.scheduler.internal.CallFuture;
import io.pollux.scheduler.internal.HandlerJob;
import io.pollux.scheduler.internal.LoopContext;
import org.jspecify.annotations.Nullable;

/** One call of a server's handler, on whichever thread, and the way of its reply to the loop. */
final class HandlerCall implements HandlerJob {
  /**
   * Pipelined handlers make at most this much of replies in a row, since nobody may be reading
   * them.
   */
  private static final int RUN_BYTES_MAX = 64 * 1024;

  private static final String NO_RESPONSE = "the handler gave no response";

  private final ServerExchange exchange;
  private final ServedHandler served;
  private final LoopContext context;

  /** The call of the request that its client has sent next, which this one may begin. */
  volatile @Nullable HandlerCall next;

  private volatile boolean claimed;
  private int roomBytes = RUN_BYTES_MAX;
  private boolean beganEarly;

  /** A skip that is seen late only lets the handler run, as one that comes late does. */
  private @Nullable Request request;

  HandlerCall(ServerExchange exchange, ServedHandler served, LoopContext context, Request request) {
    this.exchange = exchange;
    this.served = served;
    this.context = context;
    this.request = request;
  }

  /** Any thread. Unless the handler has begun, it is not called, and the request is let go. */
  void skip() {
    request = null;
    next = null;
  }

  /** Any thread. Returns true to the first who asks, who decides when it runs. */
  synchronized boolean claim() {
    boolean first = !claimed;
    claimed = true;
    return first;
  }

  boolean isClaimed() {
    return claimed;
  }

  @Override
  public void run() {
    if (!beganEarly && request != null && !exchange.mayCallHandler()) {
      return;
    }
    Reply reply = handle();
    HandlerCall following = next;
    next = null;
    // The loop must know of that before it writes this reply, which could otherwise be the last.
    boolean goesOn =
        following != null
            && reply instanceof RealResponse response
            && following.claimWithin(roomBytes - response.plainBytes());
    if (reply != null) {
      acceptOrFail(reply);
    }
    if (goesOn) {
      served.server.communicator.dispatch(requireNonNull(following));
    }
  }

  private boolean claimWithin(int bytes) {
    boolean begins = bytes > 0 && exchange.beginEarly(this);
    if (begins) {
      roomBytes = bytes;
      beganEarly = true;
    }
    return begins;
  }

  /** Returns null if it has told the loop that there is no reply. */
  private @Nullable Reply handle() {
    Request taken = request;
    if (taken == null || served.server.isForced()) {
      exchange.tellLoop(null, null);
      return null;
    }
    try {
      return requireNonNull(served.handler.handle(taken), NO_RESPONSE);
    } catch (Throwable thrown) {
      failInstead(thrown);
      return null;
    }
  }

  private void acceptOrFail(Reply reply) {
    try {
      accept(reply);
    } catch (Throwable thrown) {
      failInstead(thrown);
    }
  }

  private void accept(@Nullable Reply reply) {
    switch (reply) {
      case RealResponse response -> exchange.tellLoop(response, null);
      case LaterReply later -> {
        skip(); // the stage may be long in coming, and keeps what it needs
        context.run(exchange::onDeferred);
        var _ =
            later.stage.whenComplete(
                (next, thrown) -> {
                  if (thrown == null) {
                    accept(next);
                  } else {
                    failInstead(thrown);
                  }
                });
      }
      case null, default -> failInstead(new NullPointerException(NO_RESPONSE));
    }
  }

  @Override
  public void failInstead(Throwable thrown) {
    Throwable cause = CallFuture.unwrap(thrown);
    if (cause instanceof HttpException refused) {
      exchange.tellLoop(RealResponse.ofError(refused), null);
    } else {
      exchange.tellLoop(null, cause);
    }
  }
}

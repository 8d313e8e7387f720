package io.pollux.http;

import io.pollux.scheduler.internal.HandlerJob;
import io.pollux.scheduler.internal.LoopContext;
import io.pollux.scheduler.internal.ReplyBacklog;
import org.jspecify.annotations.Nullable;

/** One call of a server's handler, on whichever thread, and the way of its reply to the loop. */
final class HandlerCall implements HandlerJob {
  private final ServerExchange exchange;
  private final ServedHandler served;
  private final LoopContext context;
  private volatile @Nullable Request request;

  HandlerCall(ServerExchange exchange, ServedHandler served, LoopContext context, Request request) {
    this.exchange = exchange;
    this.served = served;
    this.context = context;
    this.request = request;
  }

  /** Any thread. Unless the handler has begun, it is not called, and the request is let go. */
  void skip() {
    request = null;
  }

  @Override
  public void run() {
    Request taken = request;
    if (taken == null || served.server.isForced()) {
      tellLoop(null, null);
      return;
    }
    try {
      accept(served.handler.handle(taken));
    } catch (Throwable thrown) {
      failInstead(thrown);
    }
  }

  private void accept(@Nullable Reply reply) {
    switch (reply) {
      case Response response -> tellLoop(response, null);
      case Reply.Later later -> {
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
      case null, default -> failInstead(new NullPointerException("the handler gave no response"));
    }
  }

  @Override
  public void failInstead(Throwable thrown) {
    Throwable cause = Reply.unwrap(thrown);
    if (cause instanceof HttpException refused) {
      tellLoop(refused.toResponse(), null);
    } else {
      tellLoop(null, cause);
    }
  }

  private void tellLoop(@Nullable Response response, @Nullable Throwable thrown) {

    if (context.loop.inLoop()) {
      exchange.onReturned(response, thrown);
    } else if (response != null
        && response.body() instanceof WholeBody body
        && body.inline() == null
        && body.markAsReply()) {
      postLarge(response, body.length());
    } else if (!context.post(() -> exchange.onReturned(response, thrown)) && response != null) {
      response.body().close();
    }
  }

  private void postLarge(Response response, long size) {
    ReplyBacklog backlog = served.server.communicator.backlog;
    if (backlog.tryAdd(size)) {
      context.post(
          () -> {
            exchange.onReturned(response, null);
            backlog.removeAfterCloses(size, context.loop);
          });
    } else {
      context.post(exchange::onResponseDropped);
    }
  }
}

package io.pollux.http.internal.message;

import io.pollux.http.Reply;
import io.pollux.http.Response;
import java.util.concurrent.CompletionStage;
import java.util.function.UnaryOperator;

/** A reply that comes when a stage completes. */
public final class LaterReply extends Reply {
  public final CompletionStage<? extends Reply> stage;

  public LaterReply(CompletionStage<? extends Reply> stage) {
    this.stage = stage;
  }

  @Override
  public Reply map(UnaryOperator<Response> change) {
    return new LaterReply(stage.thenApply(reply -> reply.map(change)));
  }
}

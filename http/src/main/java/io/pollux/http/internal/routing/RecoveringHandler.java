package io.pollux.http.internal.routing;

import io.pollux.http.Headers;
import io.pollux.http.HttpException;
import io.pollux.http.HttpHandler;
import io.pollux.http.Reply;
import io.pollux.http.Request;
import io.pollux.http.Response;
import io.pollux.http.internal.RealHeaders;
import io.pollux.http.internal.message.LaterReply;
import io.pollux.http.internal.message.RealResponse;
import io.pollux.scheduler.internal.CallFuture;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A handler that has a recovery answer in place of another's exceptions and errors. */
public record RecoveringHandler(HttpHandler handler, HttpHandler.Recovery recovery)
    implements HttpHandler {
  /** Fields that go with the body that is replaced. */
  private static final List<String> OF_THE_BODY =
      List.of(
          "Content-Type",
          "Content-Encoding",
          "Content-Length",
          "Content-Digest",
          "Repr-Digest",
          "ETag");

  /** Fields that the answer adds to, where it would replace any other. */
  private static final List<String> LISTS = List.of("Vary", "Set-Cookie");

  @Override
  public Reply handle(Request request) throws Exception {
    Reply reply;
    try {
      reply = handler.handle(request);
    } catch (Exception thrown) {
      return recovery.answer(
          request, CallFuture.unwrap(thrown) instanceof Exception cause ? cause : thrown);
    }
    return settle(request, reply);
  }

  private Reply settle(Request request, Reply reply) {
    if (reply instanceof LaterReply later) {
      return Reply.later(
          later.stage.handle(
              (next, thrown) ->
                  thrown == null
                      ? settle(request, next)
                      : answer(request, CallFuture.unwrap(thrown))));
    }
    return reply instanceof RealResponse response && response.refusal != null
        ? replace(request, response, response.refusal.get())
        : reply;
  }

  private Reply answer(Request request, Throwable cause) {
    try {
      return cause instanceof Exception known ? recovery.answer(request, known) : failed(cause);
    } catch (Exception again) {
      return failed(again);
    }
  }

  private Reply replace(Request request, Response error, HttpException refusal) {
    try {
      return recovery.answer(request, refusal).map(answer -> withFieldsOf(error, answer));
    } catch (Exception again) {
      return again.equals(refusal) ? error : failed(again);
    }
  }

  /** An error's own fields, such as Allow, and those that filters have added, still hold. */
  private static Response withFieldsOf(Response error, Response answer) {
    Headers own = error.headers();
    Headers all = answer.headers();
    for (String name : LISTS) {
      for (String value : own.all(name)) {
        all = all.all(name).contains(value) ? all : all.plus(name, value);
      }
    }
    for (String name : OF_THE_BODY) {
      own = own.without(name);
    }
    return answer.withHeaders(
        RealHeaders.of(RealHeaders.fieldsOf(all).withDefaults(RealHeaders.fieldsOf(own))));
  }

  private static Reply failed(Throwable cause) {
    return Reply.later(CompletableFuture.failedFuture(cause));
  }
}

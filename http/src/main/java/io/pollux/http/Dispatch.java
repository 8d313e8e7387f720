package io.pollux.http;

import static java.util.Objects.requireNonNullElse;

import io.pollux.http.internal.Limits;
import io.pollux.scheduler.Session;
import org.jspecify.annotations.Nullable;

/** One request at a server, from the call of its handler to the start of its response. */
final class Dispatch {
  private final RequestHead head;
  private final Session<Answer> session;
  private final Limits limits;

  /** There from the start if the request's body is streamed. */
  private final @Nullable ServerStream stream;

  private Dispatch(
      RequestHead head, Session<Answer> session, Limits limits, @Nullable ServerStream stream) {
    this.limits = limits;
    this.head = head;
    this.session = session;
    this.stream = stream;
  }

  static void run(
      HttpHandler handler, Limits limits, ServerCodec.Arrival arrival, Session<Answer> session) {
    RequestHead head = arrival.head();
    Body body = arrival.body();
    ServerStream stream = null;
    if (arrival.rest() != null) {
      stream = new ServerStream(head, session, limits);
      body = stream.receive(arrival.rest());
      if (!session.takeOver(null, stream::open)) {
        return;
      }
    }
    Dispatch dispatch = new Dispatch(head, session, limits, stream);
    Reply reply;
    try {
      reply = handler.handle(head.toRequest(body, session.peer()));
    } catch (Throwable thrown) {
      reply = dispatch.responseTo(thrown);
    }
    dispatch.accept(reply);
  }

  private void accept(@Nullable Reply reply) {
    switch (reply) {
      case Response response ->
          respond(response.successor == null ? response : checkHandOver(response));
      case Reply.Later later -> {
        var _ =
            later.stage.whenComplete(
                (next, thrown) -> accept(thrown == null ? next : responseTo(thrown)));
      }
      case null, default ->
          respond(responseTo(new NullPointerException("the handler gave no response")));
    }
  }

  private Response responseTo(Throwable thrown) {
    Throwable cause = Reply.unwrap(thrown);
    if (cause instanceof HttpException refused) {
      return refused.toResponse();
    }
    // A handler whose client failed it in mid-body is not at fault.
    if (stream == null || !stream.wasFailedByClient()) {
      session.report("the handler of " + head.method + " " + head.target + " failed", cause);
    }
    return Response.error(500, null);
  }

  private Response checkHandOver(Response response) {
    if (response.status() != 101) {
      return head.method.equals("CONNECT")
          ? response
          : responseTo(new IllegalStateException("only a CONNECT can be given a tunnel"));
    }
    String protocol = requireNonNullElse(response.header(Field.UPGRADE.title), "");
    return !head.http10
            && head.headers.lists(Field.UPGRADE.title, protocol)
            && head.headers.lists(Field.CONNECTION.title, "upgrade")
        ? response
        : Response.error(426, null).withHeader(Field.UPGRADE.title, protocol);
  }

  private void respond(Response response) {
    if (stream != null) {
      stream.respond(response);
      return;
    }
    Answer answer = Answer.to(head, response, session.isLast());
    if (response.successor != null) {
      session.takeOver(answer, response.successor);
    } else if (answer.isWhole()) {
      if (answer.last()) {
        session.peer().close();
      }
      session.reply(answer);
      response.body().close();
    } else {
      ServerStream sending = new ServerStream(head, session, limits);
      if (session.takeOver(null, sending::open)) {
        sending.respond(response);
      } else {
        response.body().close();
      }
    }
  }
}

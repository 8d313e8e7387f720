package io.pollux.http;

import static java.util.Objects.requireNonNull;

import io.pollux.core.CloseReason;
import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.EventLoop;
import io.pollux.core.HandlerFactory;
import io.pollux.core.Input;
import io.pollux.core.Output;
import io.pollux.core.Timer;
import io.pollux.http.internal.Limits;
import io.pollux.scheduler.Session;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A request whose body or whose response's is streamed. It takes the connection over from the
 * service, and hands it back once both have passed. It lives on the connection's loop.
 */
final class ServerStream implements ConnectionHandler {
  private final RequestHead head;
  private final Session<Answer> session;
  private final EventLoop loop;
  private final Limits limits;
  private @Nullable Upload upload;
  private volatile @Nullable Connection connection;
  private @Nullable Timer patience;
  private @Nullable BodyReceiver receiver;
  private @Nullable BodySender sender;
  private boolean owesContinue;
  private boolean hasResponded;
  private boolean draining;
  private boolean inputEnded;
  private boolean finished;

  private record Upload(BodyDecoder decoder, Conduit conduit) {}

  ServerStream(RequestHead head, Session<Answer> session, Limits limits) {
    this.head = head;
    this.limits = limits;
    this.session = session;
    loop = session.peer().loop();
  }

  // The request's body

  /** Any thread, before {@link #open}. Returns the body that {@code decoder} is going to read. */
  Body receive(BodyDecoder decoder) {
    Conduit conduit = new Conduit(decoder.length, loop, limits.maxBodyBytes(), fault -> fault);
    upload = new Upload(decoder, conduit);
    owesContinue = head.expectsContinue;
    conduit.whenFailed(cause -> onLoop(() -> onUploadFailed(cause)));
    return new StreamedBody(conduit, () -> onLoop(this::onWanted));
  }

  /** Any thread. The take-over may still be in the loop's queue, and nothing may overtake it. */
  private boolean onLoop(Runnable task) {
    return connection == null ? OnLoop.post(loop, task) : OnLoop.run(loop, task);
  }

  ConnectionHandler open(Connection taken) {
    connection = taken;
    if (upload != null) {
      receiver = new BodyReceiver(taken, upload.decoder, upload.conduit, limits.progressTimeout());
    }
    return this;
  }

  private void onWanted() {
    sendContinueIfOwed();
    if (receiver != null) {
      receiver.onWanted();
    }
  }

  private void sendContinueIfOwed() {
    if (owesContinue && !hasResponded) {
      owesContinue = false;
      write(Answer.CONTINUE);
    }
  }

  @Override
  public void onData(Input input) {
    if (receiver == null || finished) {
      connection().pause(); // it is the next request
    } else if (receiver.read(input)) {
      BodyReceiver done = receiver;
      receiver = null;
      done.end();
    }
  }

  private void onUploadFailed(IOException cause) {
    if (receiver != null) {
      receiver.fail(cause);
    }
    Answer refusal = Answer.refusing(head, cause);
    if (refusal == null || finished) {
      return; // the handler gave it up, and may still answer
    }
    if (hasResponded) {
      connection().abort();
    } else {
      write(refusal);
      finish(true);
    }
  }

  /** Any thread. */
  boolean wasFailedByClient() {
    IOException failure = upload == null ? null : upload.conduit.failure();
    return failure != null
        && (Answer.refusing(head, failure) != null || (connection != null && !connection.isOpen()));
  }

  // The response

  /** Any thread, once the connection has been asked for. */
  void respond(Response response) {
    if (!onLoop(() -> start(response))) {
      response.body().close();
    }
  }

  private void start(Response response) {
    if (finished || !connection().isOpen()) {
      response.body().close();
      return;
    }
    if (response.successor != null) {
      handOver(response, response.successor);
      return;
    }
    Answer answer = Answer.to(head, response, draining || inputEnded || session.isLast());
    if (answer.isWhole()) {
      // With the request's body cut short here, the next request could not be found.
      answer = Answer.to(head, response, answer.last() || receiver != null);
      write(answer);
      response.body().close();
      finish(answer.last());
    } else {
      stream(answer);
    }
  }

  private void stream(Answer answer) {
    try {
      sender = new BodySender(connection(), answer.response().body(), answer.mayChunk(), () -> {});
    } catch (IllegalStateException usedBefore) {
      report(usedBefore);
      start(Response.error(500, null));
      return;
    }
    if (answer.response().status() < 300) {
      sendContinueIfOwed(); // the body's producer may read the request's later
    }
    write(answer);
    hasResponded = true;
    connection().setKeptBytes(answer.response().body().claimHeldBytes());
    var _ =
        sender.done.whenComplete(
            (_, cause) -> {
              if (cause == null) {
                finish(answer.last());
                return;
              }
              if (!wasFailedByClient()) {
                report(cause);
              }
              connection().abort();
            });
    sender.start();
  }

  private void handOver(Response response, HandlerFactory successor) {
    if (receiver != null) {
      start(Response.error(400, "an upgrade cannot come before the end of the request's body"));
      return;
    }
    write(Answer.to(head, response, false));
    finished = true;
    try {
      connection().resume();
      connection().setHandler(successor.open(connection()));
      if (draining || inputEnded) {
        connection().drain();
      }
    } catch (Exception thrown) {
      report(thrown);
      connection().abort();
    }
  }

  private void write(Answer answer) {
    Output output = new Output();
    answer.writeTo(output);
    connection().write(output);
  }

  private void report(Throwable cause) {
    session.report("the response to " + head.method + " " + head.target + " failed", cause);
  }

  // Ending

  private void finish(boolean last) {
    finished = true;
    connection().setKeptBytes(0);
    if (last || inputEnded || receiver != null) {
      connection().close();
      stop(new IOException("the response ended before the request's body had arrived"));
    } else {
      session.handBack();
      if (draining) {
        connection().drain(); // the response said that the connection stays, so the service decides
      }
    }
  }

  private void stop(Throwable cause) {
    if (patience != null) {
      patience.cancel();
    }
    if (receiver != null) {
      receiver.fail(cause);
    }
    if (sender != null) {
      sender.stop();
    }
  }

  @Override
  public void onEnd(Connection ended, Input unread) {
    if (receiver != null) {
      var _ = receiver.onEnd();
    }
    inputEnded = true;
    if (finished) {
      ended.close();
    } else {
      requireProgress(-1);
    }
  }

  /** The client has most likely gone, and a response that stays quiet would never find that out. */
  private void requireProgress(long sentBefore) {
    long sent = sender == null ? 0 : sender.sentBytes();
    if (sent == sentBefore && connection().queuedBytes() == 0) {
      connection().abort();
    } else {
      patience = loop.schedule(limits.progressTimeout(), () -> requireProgress(sent));
    }
  }

  @Override
  public void onShutdown(Connection asked) {
    draining = true;
    if (finished) {
      asked.drain(); // it is on its way back to the service, which must hear of this
    }
  }

  @Override
  public void onClose(Connection closed, CloseReason reason, @Nullable Throwable cause) {
    finished = true;
    stop(new IOException("the " + closed + " ended: " + reason, cause));
  }

  private Connection connection() {
    return requireNonNull(connection);
  }
}

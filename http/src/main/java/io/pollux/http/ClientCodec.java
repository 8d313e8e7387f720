package io.pollux.http;

import static java.util.Objects.requireNonNull;

import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.Input;
import io.pollux.core.Output;
import io.pollux.http.internal.BadMessage;
import io.pollux.http.internal.Limits;
import io.pollux.scheduler.Lease;
import io.pollux.scheduler.Protocol;
import io.pollux.scheduler.StreamingCodec;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One connection of a client: it writes requests, reads responses, and sets their bodies flowing.
 */
final class ClientCodec implements StreamingCodec<ClientCodec.Outcome, Question> {
  private final String host;
  private final Limits limits;
  private final ResponseDecoder responses;
  private @Nullable Question question;
  private @Nullable Connection connection;
  private @Nullable BodySender sender;
  private @Nullable ClientStream stream;
  private @Nullable BodySender unfinished;

  /**
   * A response, and what is to become of its connection.
   *
   * @param last whether the connection cannot be used again
   */
  record Outcome(Response response, boolean last) {}

  private ClientCodec(String host, Limits limits) {
    this.host = host;
    this.limits = limits;
    responses = new ResponseDecoder(limits);
  }

  static Protocol<Outcome, Question> protocol(Origin origin, Limits limits) {
    String host = origin.authority();
    return Protocol.<Outcome, Question>of(() -> new ClientCodec(host, limits))
        .idempotentIf(Question::isRepeatable)
        .lastIf(Outcome::last);
  }

  @Override
  public void encode(Question next, Output output) {
    next.writeTo(host, output);
    question = next;
    sender = null;
    stream = null;
  }

  @Override
  public @Nullable CompletionStage<?> writeRest(
      Question sent, Connection to, Runnable restartDeadline) {
    if (connection == null) {
      connection = to;
      var _ = to.closed().whenComplete((_, _) -> stopSending());
    }
    Body body = sent.request().body();
    if (body.inline() != null) {
      return null;
    }
    BodySender started =
        new BodySender(
            to,
            body,
            true,
            () -> {
              if (stream != null) {
                stream.noteProgress();
              } else if (sent.streams() && sent.equals(question)) {
                restartDeadline.run();
              }
            });
    sender = started;
    started.startWatched();
    return started.done;
  }

  private void stopSending() {
    if (sender != null) {
      sender.stop();
    }
  }

  @Override
  public @Nullable Outcome decode(Input input) throws ProtocolException {
    try {
      ResponseDecoder.Arrival arrival = responses.decode(requireNonNull(question), input);
      return arrival == null ? null : outcomeOf(arrival);
    } catch (BadMessage malformed) {
      throw malformed.fromServer();
    }
  }

  @Override
  public Outcome decodeAtEnd(Input unread) throws IOException {
    return outcomeOf(responses.decodeAtEnd(unread));
  }

  private Outcome outcomeOf(ResponseDecoder.Arrival arrival) {
    ResponseHead head = arrival.head();
    boolean last = head.fields.closes(head.http10) || requireNonNull(question).closes();
    question = null;
    Connection from = requireNonNull(connection);
    boolean readsOn = !last && head.status < 300;
    unfinished = null;
    if (arrival.rest() == null) {
      boolean through = BodySender.isThrough(sender, from);
      unfinished = !through && readsOn ? sender : null;
      return new Outcome(head.toResponse(arrival.body()), last || (!through && unfinished == null));
    }
    stream = new ClientStream(from, arrival.rest(), limits, sender, readsOn);
    return new Outcome(head.toResponse(stream.body), last);
  }

  @Override
  public @Nullable Function<Lease, ConnectionHandler> readRest(Outcome outcome) {
    BodySender upload = unfinished;
    if (upload != null) {
      return lease -> UploadRest.finish(upload, lease);
    }
    return stream == null ? null : stream::open;
  }
}

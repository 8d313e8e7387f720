package io.pollux.http;

import static java.util.Objects.requireNonNull;

import io.pollux.core.Input;
import io.pollux.http.internal.BadMessage;
import io.pollux.http.internal.HeadReader;
import io.pollux.http.internal.Limits;
import io.pollux.http.internal.Status;
import java.io.EOFException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads the responses of one connection. It does no I/O. */
final class ResponseDecoder {
  private final Limits limits;
  private final HeadReader heads;
  private @Nullable ResponseHead head;
  private @Nullable BodyDecoder decoder;

  /** A response with its whole body, or else with the decoder of one that is still to come. */
  record Arrival(ResponseHead head, Body body, @Nullable BodyDecoder rest) {}

  ResponseDecoder(Limits limits) {
    this.limits = limits;
    heads = new HeadReader(Integer.MAX_VALUE, limits.maxHeadBytes());
  }

  /** Returns the final response to {@code question}, or null if more has to arrive. */
  @Nullable Arrival decode(Question question, Input input) throws BadMessage {
    while (head == null) {
      byte[] lines = heads.read(input);
      if (lines == null) {
        return null;
      }
      ResponseHead fresh = new ResponseHead(lines);
      if (fresh.status == 101) {
        throw new BadMessage("the server switched protocols, which this client cannot follow");
      }
      if (fresh.status < 200) {
        continue;
      }
      if (Status.isBodiless(question.request().method(), fresh.status)) {
        return new Arrival(fresh, Body.empty(), null);
      }
      fresh.fields.checkFraming(fresh.http10);
      BodyDecoder body = new BodyDecoder(fresh.fields, limits);
      if (question.streams() && !body.isAllIn(input)) {
        return new Arrival(fresh, Body.empty(), body);
      }
      head = fresh;
      decoder = body;
    }
    Body body = requireNonNull(decoder).readWhole(input);
    if (body == null) {
      return null;
    }
    Arrival arrival = new Arrival(head, question.streams() ? body.asArrivedEarly() : body, null);
    head = null;
    decoder = null;
    return arrival;
  }

  /** Returns the response that the end of the connection completes. */
  Arrival decodeAtEnd(Input unread) throws IOException {
    if (head == null || decoder == null) {
      throw new EOFException("the connection ended before the head of a response had come");
    }
    decoder.onEnd();
    return new Arrival(head, requireNonNull(decoder.readWhole(unread)), null);
  }
}

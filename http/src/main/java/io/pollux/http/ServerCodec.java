package io.pollux.http;

import static java.util.Objects.requireNonNull;

import io.pollux.core.Input;
import io.pollux.core.Output;
import io.pollux.http.internal.BadMessage;
import io.pollux.http.internal.HeadReader;
import io.pollux.http.internal.Limits;
import io.pollux.http.internal.Syntax;
import io.pollux.scheduler.Codec;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads the requests of one connection, and writes the responses that are whole. It does no I/O.
 */
final class ServerCodec implements Codec<ServerCodec.Arrival, Answer> {
  /** RFC 9112, section 2.2 asks for one empty line to be ignored; there must be some bound. */
  private static final int LEADING_BYTES_MAX = 16;

  private final Limits limits;
  private final Predicate<RequestHead> streamsBody;
  private final HeadReader heads;
  private @Nullable RequestHead head;
  private @Nullable BodyDecoder decoder;
  private boolean owesContinue;
  private boolean hasBegun;
  private int leadingBytes;

  /** A request with its whole body, or else with the decoder of one that is still to come. */
  record Arrival(RequestHead head, Body body, @Nullable BodyDecoder rest) {}

  ServerCodec(Limits limits, Predicate<RequestHead> streamsBody) {
    this.limits = limits;
    this.streamsBody = streamsBody;
    heads = new HeadReader(limits.maxLineBytes(), limits.maxHeadBytes());
  }

  @Override
  public @Nullable Arrival decode(Input input) throws BadMessage {
    if (head != null) {
      return readBody(head, requireNonNull(decoder), input);
    }
    byte[] lines = heads.hasBegun() || findStart(input) ? heads.read(input) : null;
    if (lines == null) {
      return null;
    }
    RequestHead fresh = new RequestHead(lines);
    if (!fresh.hasBody()) {
      return arrive(fresh, Body.empty(), null);
    }
    head = fresh;
    decoder = new BodyDecoder(fresh.fields, limits);
    if (streamsBody.test(fresh)) {
      return decoder.isAllIn(input)
          ? arrive(fresh, requireNonNull(decoder.readWhole(input)).asArrivedEarly(), null)
          : arrive(fresh, Body.empty(), decoder);
    }
    owesContinue = fresh.expectsContinue;
    return readBody(fresh, decoder, input);
  }

  /** Skips empty lines, and returns whether a request begins. */
  private boolean findStart(Input input) throws BadMessage {
    for (; input.available() > 0; input.skip(1)) {
      byte first = input.peekByte(0);
      hasBegun = Syntax.is(Syntax.TOKEN, first);
      if (hasBegun) {
        return true;
      }
      if ((first != '\r' && first != '\n') || ++leadingBytes > LEADING_BYTES_MAX) {
        hasBegun = true;
        throw new BadMessage("this is not HTTP/1.1; if it is TLS, the port does not speak it");
      }
    }
    return false;
  }

  private @Nullable Arrival readBody(RequestHead of, BodyDecoder from, Input input)
      throws BadMessage {
    Body body = from.readWhole(input);
    return body == null ? null : arrive(of, body, null);
  }

  private Arrival arrive(RequestHead of, Body body, @Nullable BodyDecoder rest) {
    head = null;
    decoder = null;
    owesContinue = false;
    hasBegun = false;
    leadingBytes = 0;
    return new Arrival(of, body, rest);
  }

  @Override
  public boolean isBetweenMessages() {
    return !hasBegun;
  }

  @Override
  public @Nullable Answer prompt() {
    boolean owed = owesContinue;
    owesContinue = false;
    return owed ? Answer.CONTINUE : null;
  }

  @Override
  public void encode(Answer answer, Output output) {
    // A refusal of a HEAD, like any answer to one, has no body.
    (answer.request() == null && answer.last() ? new Answer(head, answer.response(), true) : answer)
        .writeTo(output);
  }
}

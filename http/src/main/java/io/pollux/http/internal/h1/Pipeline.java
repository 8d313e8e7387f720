package io.pollux.http.internal.h1;

import static java.util.Objects.requireNonNull;

import io.pollux.core.Input;
import io.pollux.http.internal.BadMessage;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The requests that a client has sent behind the one that is being answered. They are read ahead so
 * that each handler can begin the next, without a trip to the loop for each.
 */
final class Pipeline {
  private static final int REQUESTS_MAX = 32;

  /** What a request that has been read takes, beside its head. */
  private static final int STATE_BYTES = 512;

  private final Http1ServerConnection owner;
  private final ArrayDeque<Http1ServerStream> streams = new ArrayDeque<>();

  /** What is wrong with the head after those, which is answered in its turn. */
  private @Nullable BadMessage fault;

  Pipeline(Http1ServerConnection owner) {
    this.owner = owner;
  }

  /** Reads on until a head is unfinished, or what follows it may not be a request. */
  void readAhead(Http1ServerStream current, RequestParser parser, Input input) {
    int keptBytes = 0;
    try {
      for (Http1ServerStream last = current;
          streams.size() < REQUESTS_MAX && last.isFollowable();
          last = streams.getLast()) {
        RequestParser.Parsed request = parser.parse(input);
        if (request == null) {
          break;
        }
        streams.add(new Http1ServerStream(owner, request));
        keptBytes += STATE_BYTES + request.head().heapBytes();
        if (request.body() == null) {
          streams.getLast().listener().follow(last.listener(), request.head());
        }
      }
    } catch (BadMessage malformed) {
      fault = malformed;
    }
    owner.connection.setKeptBytes(keptBytes);
  }

  boolean isEmpty() {
    return streams.isEmpty() && fault == null;
  }

  /** Returns whether the next one's handler has been called, so that it has to be answered. */
  boolean hasBegunNext() {
    return !streams.isEmpty() && streams.getFirst().listener().hasBegunEarly();
  }

  /** Throws the fault once its turn has come. */
  Http1ServerStream next() throws BadMessage {
    if (streams.isEmpty()) {
      BadMessage due = requireNonNull(fault);
      fault = null;
      throw due;
    }
    if (streams.size() == 1) {
      owner.connection.setKeptBytes(0);
    }
    return streams.remove();
  }

  /** Nothing more is going to be answered. */
  void close(Throwable cause) {
    while (!streams.isEmpty()) {
      streams.remove().closeUnanswered(cause);
    }
  }
}

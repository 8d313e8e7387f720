package io.pollux.scheduler;

import io.pollux.core.CloseReason;
import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.HandlerFactory;
import io.pollux.core.Input;
import io.pollux.scheduler.internal.Lane;
import java.io.EOFException;
import java.net.SocketTimeoutException;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * One connection of a service: it decodes requests as far as the limits allow, and writes replies.
 */
final class StreamCaller<In, Out> extends StreamPeer<In, Out>
    implements ConnectionHandler, Deadlines.Owner {
  private enum State {
    SERVING,
    /** Requests that have begun to arrive are still taken. */
    DRAINING,
    /** Like {@link #FINISHING}, unless a reply tells the peer that it may send more. */
    ANSWERING,
    /** No request is taken, and the connection closes after the last reply. */
    FINISHING,
    /** It has been closed or taken over: nothing more is written here. */
    DONE
  }

  private final Protocol<In, Out> protocol;
  private final Codec<In, Out> codec;
  private final Deadlines deadlines;
  private final Intake<In> intake;
  private final Permit permit;
  private final Loan loan;
  private final ArrayDeque<Request<In, Out>> unfinished = new ArrayDeque<>(2);
  private @Nullable Turns<In, Out> turns;
  private volatile State state = State.SERVING;

  /** The request behind which nothing is decoded, since it may take the connection over. */
  private @Nullable Request<In, Out> barrier;

  /** What to tell the peer about its bad input, after the replies that it is owed. */
  private @Nullable Out complaint;

  private boolean hasUnread;

  private boolean paused;

  private boolean listedAsSpare;
  private volatile boolean closesAfterLoan;

  StreamCaller(Serving<In, Out> serving, Lane lane, Connection connection) {
    super(serving, lane, connection);
    protocol = serving.settings.protocol();
    codec = protocol.newCodec();
    intake = new Intake<>(connection, codec);
    permit = new Permit(this, () -> hasRoom() && connection.isWritable(), this::proceed);
    loan = new Loan(connection);
    deadlines =
        new Deadlines(
            lane.loop, serving.settings.idleNanos(), serving.settings.receiveNanos(), this);
    var _ = connection.closed().whenComplete((_, _) -> onGone());
  }

  void start() {
    if (protocol.greeting != null) {
      push(protocol.greeting);
    }
    proceed();
  }

  // Requests

  @Override
  public void onData(Input input) {
    hasUnread = true;
    if (!hasRoom() || !permit.take()) {
      paused = true;
      connection.pause();
      deadlines.setSuspended(true);
      markBusy();
      return;
    }
    Request<In, Out> request = decode(input);
    hasUnread = input.available() > 0;
    if (request == null) {
      serving.release(0);
      if (state != State.SERVING) {
        proceed();
      }
      promptIfDue();
      return;
    }
    unfinished.add(request);
    dispatch(request);
    if (!unfinished.isEmpty()) {
      markBusy();
    }
  }

  private void markBusy() {
    if (listedAsSpare) {
      listedAsSpare = false;
      serving.roster.markBusy(this, lane);
    }
  }

  private boolean hasRoom() {
    return state.compareTo(State.ANSWERING) < 0
        && barrier == null
        && unfinished.size() < serving.depth
        && !permit.isAwaited();
  }

  private @Nullable Request<In, Out> decode(Input input) {
    try {
      In message = intake.decode(input);
      deadlines.setInMessage(
          message == null && !(input.available() == 0 && codec.isBetweenMessages()));
      if (message == null) {
        markSpare(false);
        return null;
      }
      boolean marked = protocol.mayTakeOver.test(message);
      if (protocol.last.test(message) || (state == State.DRAINING && input.available() == 0)) {
        state = State.FINISHING;
      }
      var request =
          new Request<>(
              this,
              message,
              protocol.decodedId(codec),
              intake.lastBytes(),
              marked || protocol.order == Protocol.Order.ONE_AT_A_TIME);
      barrier = marked ? request : null;

      return request;
    } catch (Throwable malformed) {
      refuse(malformed);
      return null;
    }
  }

  private void promptIfDue() {
    Out prompt = deadlines.isInMessage() && unfinished.isEmpty() ? codec.prompt() : null;
    if (prompt != null) {
      var _ = send(MultiplexedCodec.PUSH_ID, prompt);
    }
  }

  private void dispatch(Request<In, Out> request) {
    if (serving.communicator.handlersOnLoop || protocol.isMultiplexed()) {
      serving.dispatch(request);
      return;
    }
    if (turns == null) {
      turns = new Turns<>(serving.communicator);
    }
    turns.add(request);
  }

  private void refuse(Throwable cause) {
    complaint = serving.badRequestReply(this, cause);
    deadlines.setInMessage(false);
    advanceTo(State.FINISHING);
  }

  // Replies

  @Override
  void onEnded(Request<In, Out> request) {
    request.ready = true;
    // The reply that hands the connection over is the last, even where order does not matter.
    if (protocol.isMultiplexed() && request.successor == null && unfinished.remove(request)) {
      answer(request);
    }
    while (!unfinished.isEmpty() && unfinished.element().ready) {
      answer(unfinished.remove());
    }
    if (loan.isClosed()) {
      handOver(request); // it ended just as its connection did
    }
    proceed();
    promptIfDue();
  }

  private void answer(Request<In, Out> request) {
    if (request.equals(barrier)) {
      barrier = null;
    }
    Throwable failure = request.failure;
    if (failure == null && request.reply != null) {
      failure = send(request.id, request.reply);
    }
    if (failure != null && !sendErrorReply(request.id, failure) && !protocol.isMultiplexed()) {
      closeNow(); // the next reply would be taken for this one
    }
    if (request.promisedMore && state == State.ANSWERING && request.successor == null) {
      drainAfresh();
    }
    handOver(request);
    request.settle();
  }

  /** The peer has only now been answered, so its next request may be on its way. */
  private void drainAfresh() {
    state = State.DRAINING;
    deadlines.noteActivity();
    deadlines.beginGrace();
  }

  private boolean sendErrorReply(int id, Throwable failure) {
    Out reply = serving.errorReply(this, failure);
    return reply != null && send(id, reply) == null;
  }

  /** Returns what the encoder threw. */
  private @Nullable Throwable send(int id, Out message) {
    if (state == State.DONE) {
      return null;
    }
    try {
      protocol.encode(codec, id, message, lane.output());
    } catch (Throwable thrown) {
      report("a message could not be encoded", thrown);
      return thrown;
    }
    lane.send(connection);
    return null;
  }

  private void handOver(Request<In, Out> request) {
    HandlerFactory successor = request.successor;
    if (successor == null) {
      return;
    }
    request.successor = null;
    Session<Out> borrower = state == State.DONE ? null : request;
    closesAfterLoan = state == State.FINISHING || (state != State.SERVING && !request.promisedMore);
    leave();
    try {
      loan.begin(borrower, successor, serving.isDraining());
    } catch (Throwable thrown) {
      report("a take-over failed", thrown);
      connection.abort();
    }
    if (request.handedBack) {
      request.handBack(); // that was asked while this waited behind an earlier reply
    }
  }

  @Override
  void onHandedBack(Request<In, Out> request) {
    request.handedBack = true;
    if (loan.end(request)) {
      state = closesAfterLoan ? State.FINISHING : State.SERVING;
      paused = true;
      hasUnread = false;
      connection.setHandler(this);
      deadlines.restart();
      if (!closesAfterLoan && serving.isDraining()) {
        drainAfresh();
      }
      proceed();
    }
  }

  /** Does whatever the state now allows: closes, reads on, or offers itself for eviction. */
  private void proceed() {
    if (state == State.DRAINING
        && !hasUnread
        && !deadlines.isInMessage()
        && (!unfinished.isEmpty() || !deadlines.isInGrace())) {
      state = State.ANSWERING;
    }
    if ((state == State.ANSWERING || state == State.FINISHING) && unfinished.isEmpty()) {
      if (complaint != null) {
        var _ = send(MultiplexedCodec.PUSH_ID, complaint);
      }
      closeNow();
    }
    if (state == State.DONE) {
      return;
    }
    if (paused && hasRoom()) {
      paused = false;
      connection.resume();
    }
    deadlines.setSuspended(paused || !connection.isWritable());
    if (!hasUnread) {
      markSpare(true);
    }
  }

  private void markSpare(boolean afresh) {
    if (unfinished.isEmpty() && state != State.DONE && (afresh || !listedAsSpare)) {
      listedAsSpare = true;
      serving.roster.markSpare(this, lane, deadlines.noteActivity());
    }
  }

  @Override
  public void onWritable(Connection writable) {
    proceed();
  }

  // Ending

  @Override
  public void onEnd(Connection ended, Input unread) {
    loan.noteEnd();
    deadlines.noteActivity();
    if (deadlines.isInMessage()) {
      refuse(new EOFException("the connection ended in the middle of a message"));
    }
    advanceTo(State.FINISHING);
  }

  @Override
  public void onShutdown(Connection draining) {
    if (state == State.SERVING) {
      deadlines.beginGrace();
    }
    advanceTo(State.DRAINING);
  }

  /**
   * A peer that has ended its output has most likely gone, so its replies get no longer than
   * idleness does.
   */
  @Override
  public boolean isBusy() {
    return !unfinished.isEmpty() && (!loan.hasInputEnded() || deadlines.isDraining());
  }

  @Override
  public void onIdleTimeout() {
    closeNow();
  }

  @Override
  public void onReceiveTimeout(String limit) {
    refuse(
        new SocketTimeoutException(
            "a request did not arrive whole within receiveTimeout (" + limit + ")"));
  }

  /** Any thread. */
  void evict() {
    serving.tally.countFailure(Tally.EVICTED);
    lane.post(
        () -> {
          if (deadlines.isInMessage() && unfinished.isEmpty()) {
            connection.abort(); // a graceful close would wait for a peer that is stalling
          } else if (state == State.DONE) {
            closesAfterLoan = true;
            connection.drain();
          } else {
            advanceTo(State.DRAINING);
          }
        });
  }

  private void advanceTo(State next) {
    if (state.compareTo(next) < 0) {
      state = next;
    }
    proceed();
  }

  private void closeNow() {
    if (state != State.DONE) {
      leave();
      connection.close();
    }
  }

  private void leave() {
    state = State.DONE;
    listedAsSpare = false;
    deadlines.cancel();
    serving.roster.markBusy(this, lane);
    permit.giveBack();
  }

  @Override
  public void onClose(Connection closed, CloseReason reason, @Nullable Throwable cause) {
    loan.noteClose(reason, cause);
    if (reason == CloseReason.OUTPUT_LIMIT && cause != null) {
      report("replies or pushes came faster than they were read", cause);
    }
  }

  private void onGone() {
    leave();
    while (!unfinished.isEmpty()) {
      Request<In, Out> request = unfinished.remove();
      request.settle();
      if (request.ready) {
        handOver(request);
      }
    }
    serving.onGone(this);
  }

  @Override
  boolean isClosing() {
    return state == State.DONE ? closesAfterLoan || serving.isDraining() : state != State.SERVING;
  }

  // Calls from handlers

  @Override
  boolean takesPushes() {
    return state != State.DONE;
  }

  @Override
  int sendPush(Out message) {
    long before = connection.queuedBytes();
    var _ = send(MultiplexedCodec.PUSH_ID, message);
    return Math.clamp(connection.queuedBytes() - before, 0, Integer.MAX_VALUE);
  }

  @Override
  void onPushed() {
    deadlines.noteActivity();
    deadlines.setSuspended(paused || !connection.isWritable());
  }

  @Override
  public void close() {
    lane.run(
        () -> {
          closesAfterLoan = true;
          advanceTo(State.FINISHING);
        });
  }
}

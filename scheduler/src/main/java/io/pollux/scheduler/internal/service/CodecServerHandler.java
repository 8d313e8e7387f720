package io.pollux.scheduler.internal.service;

import io.pollux.core.CloseReason;
import io.pollux.core.Connection;
import io.pollux.core.HandlerFactory;
import io.pollux.core.Input;
import io.pollux.core.Output;
import io.pollux.core.internal.control.ConnectionControl;
import io.pollux.scheduler.Codec;
import io.pollux.scheduler.MultiplexedCodec;
import io.pollux.scheduler.Session;
import io.pollux.scheduler.internal.LoopContext;
import io.pollux.scheduler.internal.SerialExecutor;
import io.pollux.scheduler.internal.codec.MessageReader;
import io.pollux.scheduler.internal.codec.ProtocolRules;
import io.pollux.scheduler.internal.server.Permit;
import io.pollux.scheduler.internal.server.ServedPeer;
import io.pollux.scheduler.internal.server.ServerConnection;
import io.pollux.scheduler.internal.server.Takeover;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One connection of a service: it decodes requests as far as the limits allow, and writes replies.
 */
public final class CodecServerHandler<In, Out> extends ServerConnection<Out>
    implements ServicePeer<In, Out> {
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

  private final CodecService<In, Out> service;

  private final ProtocolRules<In, Out> protocol;
  private final Codec<In, Out> codec;

  private final MessageReader<In> reader;
  private final Permit permit;
  private final Takeover takeover;
  private final ArrayDeque<ServiceRequest<In, Out>> unfinished = new ArrayDeque<>(2);
  private @Nullable SerialExecutor handlers;

  /** Whether a large reply waits for the peer to read the ones before it. */
  private boolean holdsReplies;

  private volatile State state = State.SERVING;

  /** The request behind which nothing is decoded, since it may take the connection over. */
  private @Nullable ServiceRequest<In, Out> barrier;

  /** The request that has been read, and waits for room among the unfinished ones. */
  private @Nullable ServiceRequest<In, Out> oversized;

  /** What to tell the peer about its bad input, after the replies that it is owed. */
  private @Nullable Out badRequestReply;

  private boolean hasUnread;

  private boolean paused;

  private volatile boolean closesAfterTakeover;

  public CodecServerHandler(
      CodecService<In, Out> service, LoopContext context, Connection connection) {
    super(service.server, context, connection);
    this.service = service;
    protocol = service.settings.protocol();
    codec = protocol.newCodec();
    reader = new MessageReader<>(connection, codec);
    permit =
        new Permit(
            server.admission, context, () -> hasRoom() && connection.isWritable(), this::proceed);
    takeover = new Takeover(connection);
  }

  @Override
  public CodecService<In, Out> service() {
    return service;
  }

  @Override
  public LoopContext context() {
    return context;
  }

  @Override
  public ServedPeer<Out> peer() {
    return this;
  }

  @Override
  protected void start() {
    sendIfAny(protocol::writeGreeting);
    proceed();
    service.settings.onConnect().accept(this);
  }

  // Requests

  @Override
  public void onData(Input input) {
    hasUnread = true;
    if (!hasRoom() || (service.usesPermits && !permit.take())) {
      pause();
      return;
    }
    ServiceRequest<In, Out> request = decode(input);
    hasUnread = input.available() > 0;
    if (request == null) {
      service.release(0);
      if (state != State.SERVING) {
        proceed();
      }
      promptIfDue();
      return;
    }
    unfinished.add(request);
    if (service.usesPermits && !server.admission.tryResize(request.sizeBytes)) {
      oversized = request;
      reader.keep();
      pause();
      server.admission.await(request.sizeBytes, () -> context.post(() -> onRoomFor(request)));
      return;
    }
    dispatch(request);
    if (!unfinished.isEmpty()) {
      markBusy();
    }
  }

  private void pause() {
    paused = true;
    connection.pause();
    deadlines.setSuspended(true);
    markBusy();
  }

  private void onRoomFor(ServiceRequest<In, Out> request) {
    oversized = null;
    if (state == State.DONE) {
      service.release(request.sizeBytes);
    } else {
      dispatch(request);
      proceed();
    }
  }

  private boolean hasRoom() {
    return state.compareTo(State.ANSWERING) < 0
        && barrier == null
        && oversized == null
        && unfinished.size() < service.depth
        && !permit.isAwaited();
  }

  private @Nullable ServiceRequest<In, Out> decode(Input input) {
    try {
      In message = reader.decode(input);
      deadlines.setInMessage(reader.isInMessage());
      if (message == null) {
        offerForEviction(!reader.isInMessage()); // a heartbeat is activity
        return null;
      }
      boolean marked = protocol.mayTakeOver(codec, message);
      if (protocol.isLast(codec, message) || (state == State.DRAINING && input.available() == 0)) {
        state = State.FINISHING;
      }
      var request =
          new ServiceRequest<>(
              this,
              message,
              protocol.decodedId(codec),
              reader.heapBytes(),
              marked || protocol.isOneAtATime());
      barrier = marked ? request : null;

      return request;
    } catch (Throwable malformed) {
      refuse(malformed);
      return null;
    }
  }

  private void promptIfDue() {
    if (deadlines.isInMessage() && unfinished.isEmpty()) {
      sendIfAny(protocol::writePrompt);
    }
  }

  private interface OptionalWrite<In, Out> {
    boolean write(Codec<In, Out> codec, Output output) throws Exception;
  }

  private void sendIfAny(OptionalWrite<In, Out> message) {
    try {
      if (state != State.DONE && message.write(codec, context.output())) {
        context.send(connection);
      }
    } catch (Exception thrown) {
      report("a message could not be encoded", thrown);
    }
  }

  private void dispatch(ServiceRequest<In, Out> request) {
    reader.release();
    if (!service.usesPermits) {
      server.communicator.dispatch(request);
      return;
    }
    if (protocol.isMultiplexed()) {
      new SerialExecutor(server.communicator).add(request); // it has no order to keep, but may wait
      return;
    }
    if (handlers == null) {
      handlers = new SerialExecutor(server.communicator);
    }
    handlers.add(request);
  }

  private void refuse(Throwable cause) {
    badRequestReply = service.badRequestReply(this, cause);
    deadlines.setInMessage(false);
    advanceTo(State.FINISHING);
  }

  // Replies

  @Override
  public void onEnded(ServiceRequest<In, Out> request) {
    request.ready = true;
    answerOutOfOrder(request);
    answerInOrder();
    if (holdsReplies) {
      // The budget counts them, so a peer that does not read cannot use the permits up.
      unfinished.stream().filter(it -> it.ready).forEach(ServiceRequest::settle);
    }
    if (takeover.isClosed()) {
      handOver(request); // it ended just as its connection did
    }
    proceed();
    promptIfDue();
  }

  /** The reply that hands the connection over is the last, even where order does not matter. */
  private void answerOutOfOrder(ServiceRequest<In, Out> request) {
    if (protocol.isMultiplexed()
        && request.successor == null
        && mayAnswer(request)
        && unfinished.remove(request)) {
      answer(request);
    }
  }

  private void answerInOrder() {
    while (!unfinished.isEmpty() && mayAnswer(unfinished.element())) {
      answer(unfinished.remove());
    }
  }

  private boolean mayAnswer(ServiceRequest<In, Out> request) {
    if (!request.ready) {
      return false;
    }
    boolean waits =
        request.replyBytes > 0
            && state != State.DONE
            && connection.isOpen()
            && !connection.isWritable();
    holdsReplies |= waits;
    return !waits;
  }

  private void answer(ServiceRequest<In, Out> request) {
    if (request.equals(barrier)) {
      barrier = null;
    }
    Throwable failure = request.failure;
    if (failure == null && request.reply != null) {
      failure = send(request.id, request.reply);
    }
    if (request.replyBytes > 0) {
      request.reply = null;
      ConnectionControl.of(connection).account().add(-request.replyBytes);
    }
    if (failure != null && !sendErrorReply(request.id, failure)) {
      if (!protocol.isMultiplexed()) {
        closeNow(); // the next reply would be taken for this one
      } else if (state == State.SERVING) {
        state = State.DRAINING; // only the close can tell its caller, and the others go first
      }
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
    Out reply = service.errorReply(this, failure);
    return reply != null && send(id, reply) == null;
  }

  /** Returns what the encoder threw. */
  private @Nullable Throwable send(int id, Out message) {
    if (state == State.DONE) {
      return null;
    }
    try {
      Output output = context.output();
      protocol.encode(codec, id, message, output);
      service.noteEncoded(output.size());
    } catch (Throwable thrown) {
      report("a message could not be encoded", thrown);
      return thrown;
    }
    context.send(connection);
    return null;
  }

  private void handOver(ServiceRequest<In, Out> request) {
    HandlerFactory successor = request.successor;
    if (successor == null) {
      return;
    }
    request.successor = null;
    Session<Out> borrower = state == State.DONE ? null : request;
    closesAfterTakeover =
        state == State.FINISHING || (state != State.SERVING && !request.promisedMore);
    leave();
    try {
      takeover.begin(borrower, successor, server.isDraining());
    } catch (Throwable thrown) {
      report("a take-over failed", thrown);
      connection.abort();
    }
    if (request.handedBack) {
      request.handBack(); // that was asked while this waited behind an earlier reply
    }
  }

  @Override
  public void onHandedBack(ServiceRequest<In, Out> request) {
    request.handedBack = true;
    if (takeover.end(request)) {
      state = closesAfterTakeover ? State.FINISHING : State.SERVING;
      paused = true;
      hasUnread = false;
      connection.setHandler(this);
      deadlines.restart();
      if (!closesAfterTakeover && server.isDraining()) {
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
      if (badRequestReply != null) {
        var _ = send(MultiplexedCodec.PUSH_ID, badRequestReply);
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
      offerForEviction(true);
    }
  }

  private void offerForEviction(boolean afresh) {
    if (unfinished.isEmpty() && state != State.DONE) {
      markSpare(afresh);
    }
  }

  @Override
  public void onWritable(Connection writable) {
    if (holdsReplies) {
      holdsReplies = false;
      List.copyOf(unfinished).forEach(this::answerOutOfOrder);
      answerInOrder();
    }
    proceed();
  }

  /** A handler that returns its reply on the loop is held back with its input. */
  @Override
  public boolean reservesForOutput() {
    return service.usesPermits;
  }

  @Override
  public @Nullable ConnectionControl memory() {
    return service.usesPermits ? ConnectionControl.of(connection) : null;
  }

  // Ending

  @Override
  public void onEnd(Connection ended, Input unread) {
    takeover.noteEnd();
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
    return !unfinished.isEmpty() && (!takeover.hasInputEnded() || deadlines.isDraining());
  }

  @Override
  public void onIdleTimeout() {
    closeNow();
  }

  @Override
  public void onReceiveTimeout(SocketTimeoutException cause) {
    refuse(cause);
  }

  @Override
  protected void onEvicted() {
    if (deadlines.isInMessage() && unfinished.isEmpty()) {
      connection.abort(); // a graceful close would wait for a peer that is stalling
    } else if (state == State.DONE) {
      closesAfterTakeover = true;
      connection.drain();
    } else {
      advanceTo(State.DRAINING);
    }
  }

  @Override
  public void onOutOfMemory(IOException cause) {
    boolean owesOnlyThis = unfinished.size() == (oversized == null ? 0 : 1);
    if (owesOnlyThis
        && sendErrorReply(oversized == null ? MultiplexedCodec.PUSH_ID : oversized.id, cause)) {
      closeNow();
    }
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
    deadlines.cancel();
    markBusy();
    if (oversized != null) {
      oversized.discard();
    }
    permit.giveBack();
  }

  @Override
  public void onClose(Connection closed, CloseReason reason, @Nullable Throwable cause) {
    takeover.noteClose(reason, cause);
    if (reason == CloseReason.OUTPUT_LIMIT && cause != null) {
      report("replies or pushes came faster than they were read", cause);
    }
  }

  @Override
  protected void onGone() {
    leave();
    while (!unfinished.isEmpty()) {
      ServiceRequest<In, Out> request = unfinished.remove();
      request.settle();
      if (request.ready) {
        handOver(request);
      }
    }
  }

  @Override
  public boolean isClosing() {
    return state == State.DONE
        ? closesAfterTakeover || server.isDraining()
        : state != State.SERVING;
  }

  // Calls from handlers

  @Override
  protected boolean takesPushes() {
    return state != State.DONE;
  }

  @Override
  protected int sendPush(Out message) {
    long before = connection.queuedBytes();
    var _ = send(MultiplexedCodec.PUSH_ID, message);
    return Math.clamp(connection.queuedBytes() - before, 0, Integer.MAX_VALUE);
  }

  @Override
  protected void onPushed() {
    super.onPushed();
    deadlines.setSuspended(paused || !connection.isWritable());
  }

  @Override
  public void close() {
    context.run(
        () -> {
          closesAfterTakeover = true;
          advanceTo(State.FINISHING);
        });
  }
}

package io.pollux.scheduler;

import static java.util.Objects.requireNonNull;

import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.HandlerFactory;
import io.pollux.core.Input;
import io.pollux.scheduler.internal.Lane;
import java.io.EOFException;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * One connection of a service: it decodes requests as far as the limits allow, and writes replies.
 */
final class StreamCaller<In, Out> extends Caller<In, Out>
    implements ConnectionHandler, Deadlines.Owner {
  private enum State {
    SERVING,
    /** Requests that have begun to arrive are still taken. */
    DRAINING,
    /** No request is taken, and the connection closes after the last reply. */
    FINISHING,
    /** It has been closed or taken over: nothing more is written here. */
    DONE
  }

  private final Connection connection;
  private final Protocol<In, Out> protocol;
  private final Codec<In, Out> codec;
  private final Deadlines deadlines;
  private final ArrayDeque<Request<In, Out>> unfinished = new ArrayDeque<>(2);
  private @Nullable Turns<In, Out> turns;
  private volatile State state = State.SERVING;

  /** The request behind which nothing is decoded, since it may take the connection over. */
  private @Nullable Request<In, Out> barrier;

  /** What to tell the peer about its bad input, after the replies that it is owed. */
  private @Nullable Throwable complaint;

  private long messageBytes;
  private boolean hasUnread;
  private boolean hasEnded;
  private boolean paused;
  private boolean awaitsPermit;
  private boolean hasPermit;
  private boolean listedAsSpare;

  StreamCaller(Serving<In, Out> serving, Lane lane, Connection connection) {
    super(serving, lane);
    this.connection = connection;
    protocol = serving.settings.protocol();
    codec = protocol.newCodec();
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
    if (!hasRoom() || !takePermit()) {
      paused = true;
      connection.pause();
      deadlines.setSuspended(true);
      return;
    }
    Request<In, Out> request = decode(input);
    hasUnread = input.available() > 0;
    if (request == null) {
      serving.release(0);
      if (state != State.SERVING) {
        proceed();
      }
      return;
    }
    unfinished.add(request);
    dispatch(request);
    if (!unfinished.isEmpty() && listedAsSpare) {
      listedAsSpare = false;
      serving.roster.markBusy(this, lane);
    }
  }

  private boolean hasRoom() {
    return state.compareTo(State.FINISHING) < 0
        && barrier == null
        && unfinished.size() < serving.depth
        && !awaitsPermit;
  }

  private boolean takePermit() {
    if (hasPermit || serving.tryAcquire()) {
      hasPermit = false;
      return true;
    }
    awaitsPermit = true;
    serving.admission.await(() -> lane.post(this::onPermit));
    return false;
  }

  private void onPermit() {
    awaitsPermit = false;
    hasPermit = hasRoom() && connection.isWritable();
    if (!hasPermit) {
      serving.release(0); // it would not be used soon
    }
    proceed();
  }

  private @Nullable Request<In, Out> decode(Input input) {
    try {
      int before = input.available();
      In message = codec.decode(input);
      messageBytes += before - input.available();
      deadlines.setInMessage(message == null);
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
              messageBytes,
              marked || protocol.order == Protocol.Order.ONE_AT_A_TIME);
      barrier = marked ? request : null;
      messageBytes = 0;
      return request;
    } catch (Exception | StackOverflowError malformed) {
      refuse(malformed);
      return null;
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
    report("a request could not be read", cause);
    complaint = cause;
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
    proceed();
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
    } else if (failure == null && request.successor != null && state != State.DONE) {
      handOver(request.successor);
    }
    request.settle();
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
    } catch (Exception | StackOverflowError thrown) {
      report("a message could not be encoded", thrown);
      return thrown;
    }
    lane.send(connection);
    return null;
  }

  private void handOver(HandlerFactory successor) {
    leave();
    try {
      connection.resume();
      ConnectionHandler handler = successor.open(connection);
      connection.setHandler(handler);
      if (hasEnded) {
        handler.onEnd(connection, Input.of(new byte[0]));
      } else if (serving.isDraining()) {
        connection.drain();
      }
    } catch (Throwable thrown) {
      report("a take-over failed", thrown);
      connection.abort();
    }
  }

  /** Does whatever the state now allows: closes, reads on, or offers itself for eviction. */
  private void proceed() {
    if (state == State.DRAINING && !hasUnread && !deadlines.isInMessage()) {
      state = State.FINISHING;
    }
    if (state == State.FINISHING && unfinished.isEmpty()) {
      if (complaint != null) {
        sendErrorReply(MultiplexedCodec.PUSH_ID, complaint);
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
    hasEnded = true;
    if (deadlines.isInMessage()) {
      refuse(new EOFException("the connection ended in the middle of a message"));
    }
    advanceTo(State.FINISHING);
  }

  @Override
  public void onShutdown(Connection draining) {
    advanceTo(State.DRAINING);
  }

  @Override
  public boolean isBusy() {
    return !unfinished.isEmpty();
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
    lane.post(
        () -> {
          if (deadlines.isInMessage() && unfinished.isEmpty()) {
            connection.abort(); // a graceful close would wait for a peer that is stalling
          } else {
            connection.drain();
          }
        });
  }

  /** Any thread. */
  Connection connection() {
    return connection;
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
    serving.roster.markBusy(this, lane);
    if (hasPermit) {
      hasPermit = false;
      serving.release(0);
    }
  }

  private void onGone() {
    leave();
    while (!unfinished.isEmpty()) {
      unfinished.remove().settle();
    }
    serving.onGone(this);
  }

  // The peer, as handlers see it

  @Override
  public SocketAddress address() {
    return connection.remoteAddress();
  }

  @Override
  public @Nullable SSLSession tlsSession() {
    return connection.tlsSession();
  }

  @Override
  public boolean push(Out message) {
    requireNonNull(message, "message");
    return state != State.DONE
        && connection.isOpen()
        && lane.run(
            () -> {
              var _ = send(MultiplexedCodec.PUSH_ID, message);
              deadlines.noteActivity();
              deadlines.setSuspended(paused || !connection.isWritable());
            });
  }

  @Override
  public boolean isWritable() {
    return connection.isWritable();
  }

  @Override
  public void close() {
    lane.run(() -> advanceTo(State.FINISHING));
  }

  @Override
  public CompletableFuture<Void> closed() {
    CompletableFuture<Void> gone = lane.loop.newFuture();
    var _ =
        connection.closed().whenComplete((_, _) -> serving.communicator.complete(gone, null, null));
    return gone;
  }
}

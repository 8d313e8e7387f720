package io.pollux.http.internal.server;

import static java.util.Objects.requireNonNull;

import io.pollux.core.Input;
import io.pollux.core.Timer;
import io.pollux.core.internal.control.Budget;
import io.pollux.core.internal.control.MemoryAccount;
import io.pollux.http.Body;
import io.pollux.http.HttpException;
import io.pollux.http.Outcome;
import io.pollux.http.Reservation;
import io.pollux.http.StreamResetException;
import io.pollux.http.internal.BadMessage;
import io.pollux.http.internal.Fields;
import io.pollux.http.internal.RequestHead;
import io.pollux.http.internal.RequestLimits;
import io.pollux.http.internal.ResponseHead;
import io.pollux.http.internal.Status;
import io.pollux.http.internal.body.BodyPump;
import io.pollux.http.internal.body.BodyReceiver;
import io.pollux.http.internal.body.IncomingBody;
import io.pollux.http.internal.body.StreamedBody;
import io.pollux.http.internal.message.Exchange;
import io.pollux.http.internal.message.RealRequest;
import io.pollux.http.internal.message.RealResponse;
import io.pollux.http.internal.message.StreamResets;
import io.pollux.http.internal.stream.NoAccount;
import io.pollux.http.internal.stream.OutOfBudget;
import io.pollux.http.internal.stream.ServerStream;
import io.pollux.scheduler.Peer;
import io.pollux.scheduler.Scheduler;
import io.pollux.scheduler.internal.Durations;
import io.pollux.scheduler.internal.LoopContext;
import io.pollux.scheduler.internal.RequestCounters;
import io.pollux.scheduler.internal.server.Admission;
import io.pollux.scheduler.internal.server.ReplyRoom;
import io.pollux.scheduler.internal.server.Server;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One request at a server, from its head to its end: it gets the body, waits for a permit, calls
 * the handler and gives the response to its {@link Responder}. Only its loop changes its state.
 *
 * <p>The permit is held until the handler has returned, and its response has begun or never will.
 * So resets cannot pile up handlers, and long responses do not use up {@code maxUnfinished}.
 */
final class ServerExchange implements Exchange, ServerStream.Listener, BodyPump.Listener {
  /** A smaller head is part of what any connection costs. */
  private static final int UNCOUNTED_HEAD_BYTES = 2048;

  private static final RequestHead UNREAD = new RequestHead("", "", Fields.NONE, 0);

  private final Peer<?> peer;

  private final ServedHandler served;
  private final Server server;
  private final ServerStream stream;
  private final Responder responder;
  private final Budget budget;
  private RequestHead head = UNREAD;
  private boolean isHeadCounted;

  /** The request with no body, and its limits. Both are null until the head has come. */
  private @Nullable RealRequest bare;

  private @Nullable RequestLimits limits;

  private @Nullable IncomingBody incoming;
  private @Nullable Timer deadline;

  /** Set from when the handler could be called until it has returned. */
  private @Nullable HandlerCall call;

  private Admission.@Nullable Ticket ticket;
  private long permitBytes;
  private @Nullable ReplyRoom room;
  private @Nullable Reservations reservations;

  /** Whether the handler before may still begin this one's. */
  private boolean follows;

  private boolean hasPermit;
  private boolean handlerReturned;

  /** From when the handler is dispatched until its reply has come, however much later. */
  private boolean handling;

  private Outcome.Reason reason = Outcome.Reason.COMPLETED;
  private @Nullable Throwable failure;
  private boolean cancelled;
  private boolean halfClosed;
  private boolean draining;
  private boolean closed;
  private long sentBytes;
  private volatile @Nullable ExchangeSignals signals;
  private volatile @Nullable StreamResetException clientReset;

  /** Set if a streamed body was too long to read whole. One that had all come cannot fail. */
  private volatile @Nullable BadMessage tooLong;

  ServerExchange(ServedHandler served, ServerStream stream, Peer<?> peer) {
    this.peer = peer;
    this.served = served;
    this.stream = stream;

    server = served.server;
    budget = stream.budget();
    responder = new Responder(this, stream, server.counters);
  }

  @Override
  public Scheduler scheduler() {
    return served.scheduler;
  }

  @Override
  public Peer<?> peer() {
    return peer;
  }

  @Override
  public String version() {
    return stream.version();
  }

  @Override
  public String receivedTarget() {
    return requireNonNull(bare).target();
  }

  @Override
  public @Nullable StreamResetException clientReset() {
    return clientReset;
  }

  // The request

  @Override
  public void onHead(RequestHead arrivedHead, boolean arrived) {
    head = arrivedHead;
    countHead();
    try {
      RequestLimits found = limits == null ? askLimits() : limits;
      if (head.hasBody()) {
        receiveBody(found, arrived && head.length() <= found.maxBodyBytes());
      }
    } catch (BadMessage refused) {
      onFailure(refused);
    }
  }

  /** Throws what the request is to be refused with. */
  private RequestLimits askLimits() throws BadMessage {
    try {
      return findLimits();
    } catch (HttpException refused) {
      throw new BadMessage(refused.status(), String.valueOf(refused.getMessage()));
    } catch (RuntimeException thrown) {
      stream.peer().report("the limits of " + this + " could not be found", thrown);
      throw new BadMessage(500, "the handler failed");
    }
  }

  private RequestLimits findLimits() {
    bare = RealRequest.received(head);
    limits = served.limitsFor(bare);
    return limits;
  }

  @Override
  public @Nullable RequestLimits replacedLimits() {
    return served.limits.equals(limits) ? null : served.limits;
  }

  @Override
  public void changeTimeouts(UnaryOperator<RequestLimits> change) {
    stream.context().run(() -> setTimeouts(change.apply(requireNonNull(limits))));
  }

  private void setTimeouts(RequestLimits changed) {
    boolean movesDeadline = changed.handlerNanos() != requireNonNull(limits).handlerNanos();
    limits = changed;
    if (movesDeadline && !responder.hasBegun() && !closed) {
      startDeadline();
    }
    if (incoming instanceof IncomingBody.Streamed streamed) {
      streamed.receiver().setTimeout(changed.progressNanos());
    }
  }

  private void countHead() {
    isHeadCounted = head.heapBytes() > UNCOUNTED_HEAD_BYTES;
    if (isHeadCounted) {
      stream.account().add(head.heapBytes());
    }
  }

  private void receiveBody(RequestLimits limits, boolean arrived) throws BadMessage {
    boolean streams = limits.streamsBody();
    long maxBytes = streams ? limits.maxStreamBytes() : limits.maxBodyBytes();
    if (head.length() > maxBytes) {
      throw BadMessage.tooLarge(maxBytes);
    }
    if (!streams || arrived) {
      incoming = new IncomingBody.Gathered(stream, limits.maxBodyBytes(), arrived, streams);
      stream.setReceiveTimeout(limits.receiveNanos());
      stream.sendContinue();
      return;
    }
    stream.limitBody(maxBytes);
    BodyReceiver receiver =
        new BodyReceiver(
            stream,
            head.length(),
            limits.progressNanos(),
            stream::sendContinue,
            _ -> refuseIfDue());
    incoming = new IncomingBody.Streamed(receiver);
    admit(new StreamedBody(receiver.buffer, limits.maxBodyBytes(), fault -> tooLong = fault), 0);
  }

  @Override
  public void onData(Input input, int length) {
    requireNonNull(incoming).onData(input, length);
  }

  @Override
  public void onEnd(Fields trailers) {
    switch (incoming) {
      case null -> {
        if (!cancelled) {
          admit(Body.empty(), 0);
        }
      }
      case IncomingBody.Streamed streamed -> streamed.receiver().onEnd(trailers);
      case IncomingBody.Gathered gathered -> {
        Body body = gathered.end(trailers);
        admit(body, body.length());
      }
    }
  }

  @Override
  public void onFailure(IOException cause) {
    int refusal = statusFor(cause);
    if (refusal == Status.UNAVAILABLE) {
      server.counters.countFailure(RequestCounters.EVICTED);
    } else {
      server.countBadRequest(cause);
    }
    stream.stopReading();
    cancel(RealOutcome.reasonOfRefusal(refusal), cause);
    if (responder.hasBegun()) {
      stream.reset(cause);
    } else {
      responder.send(RealResponse.ofError(refusal, cause.getMessage()), head.method());
    }
  }

  /** A streamed body that fails by the client's fault is refused, whatever its handler says. */
  private void refuseIfDue() {
    IOException cause = uploadFailure();
    if (cause != null && statusFor(cause) != 0 && !cancelled && !closed) {
      onFailure(cause);
    }
  }

  /** Any thread that has the request. */
  private @Nullable IOException uploadFailure() {
    return tooLong == null && incoming instanceof IncomingBody.Streamed streamed
        ? streamed.receiver().buffer.failure()
        : tooLong;
  }

  boolean isUploading() {
    return incoming instanceof IncomingBody.Streamed streamed && !streamed.receiver().isOver();
  }

  /** Returns zero unless the cause is a reason to refuse the request. */
  private static int statusFor(IOException cause) {
    return switch (cause) {
      case BadMessage bad -> bad.status;
      case SocketTimeoutException _ -> 408;
      case EOFException _ -> 400;
      default -> 0;
    };
  }

  // The handler

  @Override
  public void follow(ServerStream.Listener before, RequestHead early) {
    ServerExchange previous = (ServerExchange) before;
    head = early;
    // A deadline would answer out of turn.
    if (previous.call != null && previous.deadline == null && !hasDeadline()) {
      makeCall(Body.empty(), 0);
      follows = true;
      previous.call.next = call;
    }
  }

  private boolean hasDeadline() {
    try {
      return findLimits().handlerNanos() > 0;
    } catch (RuntimeException _) {
      return true; // it is asked again in its turn, and refused then
    }
  }

  @Override
  public boolean hasBegunEarly() {
    return follows && call != null && call.isClaimed();
  }

  /**
   * On the thread of the handler before. Returns true if that is to begin this one's, which then
   * has its permit.
   */
  boolean beginEarly(HandlerCall own) {
    if (!stream.mayBeginEarly()
        || served.bytesToReserve(budget, head, false) > 0
        || !server.admission.tryAcquire(permitBytes)) {
      return false;
    }
    boolean claimed = own.claim();
    if (!claimed) {
      server.admission.release(permitBytes);
    }
    return claimed;
  }

  /** Its handler may no longer begin early. Returns whether it has. */
  private boolean endFollowing() {
    boolean begun = follows && !requireNonNull(call).claim();
    follows = false;
    hasPermit |= begun;
    handling |= begun;
    return begun;
  }

  private void makeCall(Body body, long bodyBytes) {
    call =
        new HandlerCall(
            this, served, stream.context(), requireNonNull(bare).receivedBy(this, body));
    permitBytes = head.heapBytes() + bodyBytes;
  }

  private void admit(Body body, long bodyBytes) {
    if (endFollowing()) {
      return;
    }
    if (call == null) {
      makeCall(body, bodyBytes);
    }
    startDeadline();
    if (server.admission.tryAcquire(permitBytes)) {
      onPermit();
    } else {
      if (incoming instanceof IncomingBody.Gathered gathered) {
        gathered.count();
      }

      ticket = server.admission.await(permitBytes, () -> stream.context().post(this::onPermit));
    }
  }

  private void onPermit() {
    hasPermit = true;
    ticket = null;
    if (closed) {
      onReturned(null, null, null);
      return;
    }
    if (incoming instanceof IncomingBody.Gathered gathered) {
      gathered.release(); // the permit counts it now
    }
    handling = true;
    server.communicator.dispatch(requireNonNull(call));
  }

  /** On the handler's thread. If this returns false, it is dispatched again when there is room. */
  boolean mayCallHandler() {
    long bytes = served.bytesToReserve(budget, head, incoming instanceof IncomingBody.Streamed);
    return ReplyRoom.covers(room, bytes) || !stream.context().post(() -> awaitRoom(bytes));
  }

  private void awaitRoom(long bytes) {
    releaseRoom();
    room = new ReplyRoom(stream.account(), bytes);
    room.await(
        () -> {
          if (closed) {
            onReturned(null, null, null);
          } else {
            server.communicator.dispatch(requireNonNull(call));
          }
        });
  }

  private void releaseRoom() {
    if (room != null) {
      room.release();
      room = null;
    }
  }

  /** Any thread. Takes what the handler has come to, and counts it before the loop hears of it. */
  void tellLoop(@Nullable RealResponse response, @Nullable Throwable thrown) {
    LoopContext context = stream.context();
    ReplyMemory memory = response == null ? null : served.measure(budget, head, response);
    if (memory != null) {
      boolean refused = memory.isRefused(room);
      memory.count();
      if (refused) {
        memory.release();
        context.run(this::onResponseDropped);
        return;
      }
    }
    if (context.loop.inLoop()) {
      onReturned(response, memory, thrown);
    } else if (!context.post(() -> onReturned(response, memory, thrown)) && response != null) {
      response.body().close();
      if (memory != null) {
        memory.release();
      }
    }
  }

  @Override
  public boolean withAccount(
      Reservation reservation, BooleanSupplier isClosed, Consumer<MemoryAccount> action) {
    return stream
        .context()
        .run(
            () -> {
              if (closed) {
                reservation.close();
              } else {
                reservations = reservations == null ? new Reservations() : reservations;
                reservations.add(reservation, isClosed);
              }
              action.accept(closed ? NoAccount.INSTANCE : stream.account());
            });
  }

  /** The handler's response was too large for the memory that there is. */
  private void onResponseDropped() {
    if (!responder.hasBegun() && !closed) {
      stream.account().evict();
    }
    onReturned(null, null, null);
  }

  /** With no argument, no response is going to come. */
  private void onReturned(
      @Nullable RealResponse response, @Nullable ReplyMemory memory, @Nullable Throwable thrown) {
    endFollowing();
    handling = false;
    stream.onHandlerEnded();
    boolean kept = memory != null && !closed && responder.keep(memory, requireNonNull(response));
    afterReturn(response, thrown);
    if (memory != null && !kept) {
      memory.release();
    }
    // What is reserved passes to a body that needs it to begin.
    if (room != null && (room.isHeld() || !responder.hasReserved())) {
      releaseRoom();
    }
  }

  /** The handler has returned, and its response comes later. */
  void onDeferred() {
    endFollowing();
    afterReturn(null, null);
  }

  @Override
  public boolean isHandling() {
    return handling;
  }

  private void afterReturn(@Nullable RealResponse response, @Nullable Throwable thrown) {
    handlerReturned = true;
    call = null;
    refuseIfDue();
    if (thrown != null) {
      onHandlerFailed(thrown);
    } else if (response != null) {
      respond(response);
    }
    releasePermitIfDone();
  }

  void onHandlerFailed(Throwable cause) {
    if (cause instanceof StreamResetException) {
      reset(cause);
      return;
    }

    // One whose client has failed it in mid-body, or that has heeded its cancel, is not at fault.
    if (!cancelled || (uploadFailure() == null && !(cause instanceof CancellationException))) {
      server.reportHandler(stream.peer(), "the handler of " + this + " failed", cause);
    }
    noteFailure(Outcome.Reason.HANDLER_FAILED, cause);
    respond(RealResponse.ofError(500, null));
  }

  private void startDeadline() {
    cancelDeadline();
    long nanos = requireNonNull(limits).handlerNanos();
    if (nanos > 0) {
      deadline = stream.context().loop.schedule(Duration.ofNanos(nanos), () -> onDeadline(nanos));
    }
  }

  private void onDeadline(long handlerNanos) {
    if (call != null) {
      call.skip();
    }
    server.counters.countFailure(ServedHandler.HANDLER_TIMEOUT);
    String why = "no response within handlerTimeout (" + Durations.describe(handlerNanos) + ")";
    cancel(Outcome.Reason.HANDLER_TIMEOUT, new TimeoutException(why));
    respond(RealResponse.ofError(Status.UNAVAILABLE, why));
  }

  private void releasePermitIfDone() {
    if (hasPermit && handlerReturned && (responder.hasBegun() || closed)) {
      hasPermit = false;
      server.admission.release(permitBytes);
    }
  }

  // The response

  @Override
  public void sendInterim(ResponseHead interim) {
    stream.context().run(() -> stream.writeInterim(interim));
  }

  private void respond(RealResponse response) {
    if (responder.hasBegun() || closed) {
      response.body().close();
    } else {
      responder.respond(response, head.method());
    }
  }

  void cancelDeadline() {
    if (deadline != null) {
      deadline.cancel();
    }
  }

  @Override
  public void onWritable() {
    responder.onWritable();
  }

  @Override
  public void onBodyFailed(Throwable cause) {
    refuseIfDue();
    if (closed) {
      return;
    }
    if (cause instanceof OutOfBudget) {
      stream.account().evict();
      return;
    }
    if (!(cause instanceof StreamResetException)) {
      server.reportHandler(stream.peer(), "the response to " + this + " failed", cause);
    }
    reset(cause);
  }

  private void reset(Throwable cause) {
    if (!closed) {
      cancel(Outcome.Reason.HANDLER_FAILED, cause);
      stream.reset(StreamResets.forStream(cause));
    }
  }

  // Ending

  @Override
  public void onHalfClose() {
    halfClosed = true;
    raiseSignals();
  }

  @Override
  public void onDrain() {
    draining = true;
    raiseSignals();
  }

  private void noteFailure(Outcome.Reason why, Throwable cause) {
    if (failure == null && !closed) {
      reason = why;
      failure = cause;
    }
  }

  /** Nothing that the handler does now can reach the client. */
  private void cancel(Outcome.Reason why, Throwable cause) {
    noteFailure(why, cause);
    cancelled = true;
  }

  @Override
  public void onClose(@Nullable Throwable cause) {
    if (cause != null) {
      clientReset = cause instanceof StreamResetException reset && !cancelled ? reset : null;
      cancel(RealOutcome.reasonOfLoss(cause), cause);
    }
    endFollowing();
    closed = true;
    sentBytes = stream.sentBytes();
    if (isHeadCounted) {
      stream.account().add(-head.heapBytes());
    }
    cancelDeadline();
    if (ticket != null) {
      server.admission.withdraw(ticket);
    }
    if (incoming != null) {
      incoming.close(this::whyUnread);
    }
    if (reservations != null) {
      reservations.close();
    }
    responder.stop();
    releasePermitIfDone();
    raiseSignals();
  }

  private Throwable whyUnread() {
    return cancelled
        ? requireNonNull(failure)
        : new IOException("the response ended before the request's body had arrived");
  }

  @Override
  public synchronized ExchangeSignals signals() {
    ExchangeSignals made = signals;
    if (made == null) {
      made = new ExchangeSignals(this, stream, server.communicator);
      signals = made;
    }
    return made;
  }

  void raiseSignals() {
    ExchangeSignals heard = signals;
    if (heard != null) {
      heard.raise(halfClosed, draining);
      if (closed) {
        heard.raiseEnd(cancelled, new RealOutcome(responder.status(), sentBytes, reason, failure));
      }
    }
  }

  @Override
  public String toString() {
    return head.method() + " " + head.target();
  }
}

package io.pollux.scheduler;

import static java.util.Objects.requireNonNullElse;

import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.Input;
import io.pollux.core.Output;
import java.io.EOFException;
import java.net.ProtocolException;
import java.net.SocketException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The requests and replies on one {@link Link}, and what becomes of them when it is lost. */
final class Exchange<In, Out> implements ConnectionHandler {
  private final Link<In, Out> link;
  private final Pool<In, Out> pool;
  private final Protocol<In, Out> protocol;
  private final Connection connection;
  private final Codec<In, Out> codec;
  private final Intake<In> intake;

  /** By id, in the order they were written. */
  private final LinkedHashMap<Integer, Call<In, Out>> written = new LinkedHashMap<>();

  /** Held back while the connection is not writable. */
  private final ArrayDeque<Call<In, Out>> unwritten = new ArrayDeque<>(1);

  private @Nullable LoginRun<In, Out> login;
  private @Nullable Throwable cause;
  private volatile long writtenBytes;
  private int lastId;

  /** How much had been written when the peer was last heard. */
  private long heardAtOffset;

  private boolean begun;
  private boolean worked;
  private boolean inMessage;
  private boolean hasAbandoned;
  private boolean hasForgottenId;
  private boolean heardLast;
  private @Nullable CompletableFuture<?> sending;
  private boolean draining;
  private boolean forGood;

  Exchange(Link<In, Out> link, Connection connection) {
    this.link = link;
    this.connection = connection;
    pool = link.pool;
    protocol = pool.settings.protocol();
    codec = protocol.newCodec();
    intake = new Intake<>(connection, codec);
  }

  void logIn(Login<In, Out> steps, Runnable then) {
    login = new LoginRun<>(this, link.lane, connection, pool.settings.loginNanos());
    login.start(steps, then);
  }

  /** From now on, what arrives is replies and pushes. */
  void begin(boolean idle) {
    begun = true;
    login = null;
    worked = idle; // a connection that has lain idle can go stale like one that worked
    connection.setHandler(this); // offers what a login left unread
    if (draining) {
      pool.retire(link);
    }
  }

  boolean isUsable() {
    return cause == null && !heardLast && connection.isOpen();
  }

  /** Returns whether nothing of an earlier message or request can still arrive. */
  boolean isQuiet() {
    return !inMessage && !hasForgottenId;
  }

  /** Returns whether the last request is not all written, so that the next would land inside it. */
  boolean isSending() {
    return sending != null && (!sending.isDone() || sending.isCompletedExceptionally());
  }

  boolean hasWorked() {
    return worked && !forGood;
  }

  Throwable cause() {
    return cause != null ? cause : new EOFException("the connection was closed");
  }

  // Sending

  void send(Call<In, Out> call) {
    if (!unwritten.isEmpty() || (isUsable() && !connection.isWritable())) {
      unwritten.add(call);
    } else {
      write(call);
    }
  }

  @Override
  public void onWritable(Connection writable) {
    while (!unwritten.isEmpty() && connection.isWritable()) {
      write(unwritten.remove());
    }
  }

  private void write(Call<In, Out> call) {
    call.endOffset = 0;
    if (!call.hasEnded() && isUsable()) {
      try {
        call.id = write(call.request);
      } catch (Throwable thrown) {
        pool.release(link, call);
        call.fail(Phase.SEND, "it could not be encoded: " + thrown.getMessage(), thrown);
        return;
      }
      if (connection.isOpen()) {
        call.endOffset = writtenBytes;
        written.put(call.id, call);
        if (codec instanceof StreamingCodec<In, Out> streaming) {
          writeRest(streaming, call);
        }
        return;
      }
    }
    if (!isUsable() && !heardLast) { // with that, it retires after the replies that are owed
      pool.drop(link);
    }
    pool.release(link, call);
    call.onLost(Phase.QUEUE, cause(), !forGood, hasWorked());
  }

  private void writeRest(StreamingCodec<In, Out> streaming, Call<In, Out> call) {
    CompletionStage<?> rest;
    try {
      rest = streaming.writeRest(call.request, connection, call::restartDeadline);
    } catch (Throwable thrown) {
      rest = CompletableFuture.failedFuture(thrown);
    }
    sending = rest == null ? null : rest.toCompletableFuture();
    if (rest != null) {
      var _ =
          rest.whenComplete(
              (_, cause) -> {
                if (cause != null) {
                  link.lane.run(() -> failToSend(call, cause));
                }
              });
    }
  }

  private void failToSend(Call<In, Out> call, Throwable thrown) {
    Throwable why =
        thrown instanceof CompletionException
            ? requireNonNullElse(thrown.getCause(), thrown)
            : thrown;
    if (call.equals(written.get(call.id))) {
      pool.drop(link);
      call.fail(Phase.SEND, "the rest of it could not be written: " + why.getMessage(), why);
      fail(why);
    }
  }

  /** Returns the message's id. */
  @SuppressWarnings("NonAtomicVolatileUpdate") // only the loop writes it
  int write(Out message) throws Exception {
    int maxId =
        protocol.isMultiplexed() ? ((MultiplexedCodec<In, Out>) codec).maxId() : Integer.MAX_VALUE;
    if (written.size() >= maxId) {
      throw new ProtocolException("all " + maxId + " ids are in use: lower maxPerConnection");
    }
    do {
      lastId = lastId >= maxId ? 1 : lastId + 1;
    } while (written.containsKey(lastId));
    Output output = link.lane.output();
    protocol.encode(codec, lastId, message, output);
    writtenBytes += output.size();
    link.lane.send(connection);
    return lastId;
  }

  // Receiving

  @Override
  public void onData(Input input) {
    if (!begun && (login == null || !login.wantsMessage())) {
      return;
    }
    try {
      if (begun && written.isEmpty() && !expectsPushes()) {
        throw new ProtocolException(
            "the peer sent " + input.available() + " bytes that no request asked for");
      }
      heardAtOffset = writtenBytes;
      inMessage = true;
      In message = intake.decode(input);
      if (message != null) {
        inMessage = false;
        route(message, input.available() > 0);
      }
    } catch (Throwable malformed) {
      fail(malformed);
    }
  }

  private boolean expectsPushes() {
    return protocol.push != null || protocol.isMultiplexed();
  }

  private void route(In message, boolean hasMore) throws ProtocolException {
    if (login != null) {
      login.onMessage(message);
      return;
    }
    int id = protocol.decodedId(codec);
    boolean pushed =
        (protocol.isMultiplexed() && id == MultiplexedCodec.PUSH_ID)
            || (protocol.push != null && protocol.push.test(message));
    Function<Lease, ConnectionHandler> rest =
        !pushed && codec instanceof StreamingCodec<In, Out> streaming
            ? streaming.readRest(message)
            : null;
    boolean last = protocol.last.test(message);
    heardLast |= last;
    if (last
        || (rest == null && !pushed && isSending())
        || (hasMore && rest == null && written.size() == 1 && !expectsPushes())) {
      pool.retire(link);
    }
    if (pushed) {
      onPush(message);
      return;
    }
    if (!protocol.isMultiplexed() && written.isEmpty()) {
      throw new ProtocolException("the peer sent a reply that no request asked for");
    }
    Call<In, Out> call =
        protocol.isMultiplexed() ? written.remove(id) : written.pollFirstEntry().getValue();
    if (call != null && rest != null) {
      worked = true;
      Lease lease = link.lendTo(call, lent -> _ -> rest.apply(lent));
      if (lease != null && !call.succeed(message, lease::close)) {
        lease.close();
      }
    } else if (call != null) {
      worked = true;
      pool.release(link, call);
      call.succeed(message);
      if (hasAbandoned) {
        closeIfOnlyAbandoned();
      }
    }
  }

  private void onPush(In message) {
    pool.noteUse(link);
    try {
      pool.settings.onPush().accept(message);
    } catch (Throwable thrown) {
      link.lane.loop.report("onPush of " + pool.name + " threw an exception", thrown);
    }
  }

  // Giving up

  /** Any thread. */
  Phase phaseOf(Claim<In, Out, ?> claim) {
    long endOffset = claim instanceof Call<?, ?> call ? call.endOffset : 0;
    return endOffset > 0 && writtenBytes - connection.queuedBytes() >= endOffset
        ? Phase.REPLY
        : Phase.SEND;
  }

  /**
   * Nobody wants this claim's reply any more. With one request at a time the connection goes too.
   * Otherwise the request keeps its place or its id, so that its reply is dropped, until it is
   * late.
   */
  void abandon(Claim<In, Out, ?> claim, boolean late) {
    Call<In, Out> call = claim instanceof Call<?, ?> any ? written.get(any.id) : null;
    if (call == null || !claim.equals(call)) {
      if (unwritten.remove(claim)) {
        pool.release(link, claim);
      }
      claim.cancelDeadline();
      return;
    }
    hasAbandoned = true;
    if (late && protocol.isMultiplexed() && heardAtOffset >= call.endOffset && hasIdsToSpare()) {
      hasForgottenId = true;
      written.remove(call.id); // the peer is alive, and only this request is slow
      pool.release(link, call);
    } else if (late || pool.depth == 1) {
      pool.retire(link);
    }
    closeIfOnlyAbandoned();
  }

  /** A late reply must not meet a new request with its id. */
  private boolean hasIdsToSpare() {
    return ((MultiplexedCodec<In, Out>) codec).maxId() == Integer.MAX_VALUE;
  }

  private void closeIfOnlyAbandoned() {
    if (!written.isEmpty()
        && pool.isRetiring(link)
        && written.values().stream().allMatch(Claim::hasEnded)) {
      fail(new SocketException("the connection was given up, since its replies were late"));
    }
  }

  @Override
  public void onEnd(Connection ended, Input unread) {
    if (inMessage && codec instanceof StreamingCodec<In, Out> streaming) {
      try {
        In last = streaming.decodeAtEnd(unread);
        pool.drop(link);
        inMessage = false;
        route(last, false);
      } catch (Throwable cutOff) {
        fail(cutOff);
        return;
      }
    }
    Throwable why =
        new EOFException(
            "the peer closed the connection" + (inMessage ? " in the middle of a reply" : ""));
    if (written.isEmpty()) {
      cause = why;
      dropIfBegun();
      connection.close();
    } else {
      fail(why);
    }
  }

  @Override
  public void onShutdown(Connection shuttingDown) {
    draining = true;
    if (begun) {
      pool.retire(link);
    }
  }

  /** Like {@link #fail}, and nothing is sent again. */
  void failForGood(Throwable why) {
    forGood = true;
    fail(why);
  }

  /** Ends the connection, and frees its slot and its requests at once. */
  void fail(Throwable why) {
    connection.abort();
    onClosed(why);
  }

  void onClosed(@Nullable Throwable why) {
    cause = cause == null ? why : cause;
    if (login != null) {
      login.stop();
    }
    dropIfBegun();
    List<Call<In, Out>> lost = new ArrayList<>(written.values());
    written.clear();
    if (hasWorked() && lost.stream().anyMatch(call -> !call.hasEnded())) {
      pool.retireIdle();
    }
    for (Call<In, Out> call : lost) {
      boolean maybeAnswered =
          inMessage && (protocol.isMultiplexed() || call.equals(lost.getFirst()));
      pool.release(link, call);
      call.onLost(
          Phase.REPLY,
          cause(),
          !forGood && !maybeAnswered && isIdempotent(call.request),
          hasWorked());
    }
    while (!unwritten.isEmpty()) {
      write(unwritten.remove());
    }
  }

  private void dropIfBegun() {
    if (begun) {
      pool.drop(link);
    }
  }

  private boolean isIdempotent(Out request) {
    try {
      return protocol.idempotent.test(request);
    } catch (Throwable thrown) {
      link.lane.loop.report("idempotentIf of " + pool.name + " threw an exception", thrown);
      return false;
    }
  }
}

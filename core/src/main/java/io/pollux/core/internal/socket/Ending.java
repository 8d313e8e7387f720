package io.pollux.core.internal.socket;

import io.pollux.core.internal.poller.Loop;
import org.jspecify.annotations.Nullable;

/**
 * The end of one {@link StreamSocket}, which comes once: by a drain, a graceful close or a failure.
 *
 * <p>Ending frees the buffers at once, but the descriptor stays open until the close phase, so a
 * batch that already names it cannot reach a stranger's socket. The socket holds all the state, and
 * makes one of these when it needs it.
 */
final class Ending {
  /**
   * Enough for every socket of a full loop to be polled, and a bound for a peer that never stops.
   */
  private static final int DRAIN_DELAY_TURNS_MAX = 64;

  private final StreamSocket socket;
  private final Inbound inbound;
  private final Outbound outbound;
  private final Loop loop;

  record Outcome(CloseKind kind, @Nullable Throwable cause, long unsentBytes) {}

  Ending(StreamSocket socket) {
    this.socket = socket;
    inbound = socket.inbound;
    outbound = socket.outbound;
    loop = socket.transport.loop;
  }

  // A drain

  void drain() {
    socket.conduit().whenSafeToDrain(() -> drainWithin(DRAIN_DELAY_TURNS_MAX));
  }

  /** The handler first gets what has already arrived, which may be a request. */
  private void drainWithin(int turns) {
    socket.enter();
    if (!socket.isOpen() || socket.isClosing()) {
      return;
    }
    if (turns > 0 && inbound.wantsToRead() && hasInputWaiting()) {
      loop.immediates.add(() -> drainWithin(turns - 1));
    } else if (socket.isOpen()) {
      socket.events().onShutdown();
    }
  }

  private boolean hasInputWaiting() {
    return socket.hasUnreadBytes() || socket.conduit().hasEndToDeliver();
  }

  // A graceful close

  void beginGracefully() {
    inbound.discard();
    outbound.end();
    socket.noteHeld(0, 0);
    // Even a paused socket reads now: the peer may not read before it has finished writing.
    socket.updateInterest();
    finishIfDone();
  }

  void onOutputEnded() {
    if (!socket.conduit().reads()
        || (socket.isClosing() && (inbound.hasReceivedEnd() || isSettled()))) {
      finish();
    } else {
      socket.conduit().shutDown(socket.fd);
      finishIfDone();
    }
  }

  void finishIfDone() {
    boolean closing = socket.isClosing();
    boolean inputEnded = closing ? inbound.hasReceivedEnd() : inbound.hasReportedEnd();
    if (inputEnded) {
      outbound.failIfBroken();
    }
    if (!socket.isOpen() || !outbound.hasEnded()) {
      return;
    }
    if (inputEnded || (closing && !socket.conduit().isDuplex())) {
      finish();
    } else if (closing) {
      socket.timeouts().linger();
    }
  }

  /** Whether closing now can cost the peer nothing: it has all our bytes, and is not sending. */
  boolean isSettled() {
    return isPeerSilent() && socket.unacknowledgedBytes() == 0;
  }

  /** Whether all that keeps {@link #isSettled} from holding is that the kernel does not say. */
  boolean mayBeSettled() {
    return isPeerSilent() && socket.unacknowledgedBytes() <= 0;
  }

  private boolean isPeerSilent() {
    return !socket.layer.awaitsVerdict() // or its refusal of our certificate would be lost
        && !inbound.hasDiscarded()
        && !socket.hasUnreadBytes();
  }

  void finish() {
    end(CloseKind.FINISHED, null);
  }

  // The end

  void end(CloseKind kind, @Nullable Throwable cause) {
    if (!socket.isOpen()) {
      return;
    }
    long unsentBytes = outbound.queuedBytes();
    SocketMemory memory = socket.memory;
    Outcome outcome =
        memory == null || memory.eviction == null
            ? new Outcome(kind, cause, unsentBytes)
            : new Outcome(CloseKind.MEMORY_BUDGET, memory.eviction, unsentBytes);
    socket.outcome = outcome;

    boolean cutOff = unsentBytes > 0 || (socket.isPiped() && cause != null);
    if (kind.resets || (cutOff && !socket.layer.hasSentAlert())) {
      // Or the peer could take the stream for a whole one.
      socket.conduit().resetOnClose(socket.fd, true);
    }
    inbound.discard();
    outbound.discard();
    socket.layer.discard();
    socket.noteHeld(0, 0);
    if (socket.timeouts != null) {
      loop.timers.remove(socket.timeouts);
    }
    loop.closes.add(() -> release(outcome));
  }

  private void release(Outcome outcome) {
    if (!socket.layer.takeForLingering(socket.context.onGone())) {
      loop.poller.close(socket);
      socket.context.onGone().run();
    }
    socket.layer.settle(outcome.cause);
    socket.transport.counters.onEnded(socket, outcome.kind, outcome.cause);
    outbound.settleWaiters(outcome.cause);
    socket.events().onClosed(outcome.kind, outcome.cause);
    if (socket.memory != null) {
      socket.memory.close();
    }
  }
}

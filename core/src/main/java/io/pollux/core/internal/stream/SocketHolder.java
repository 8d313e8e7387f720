package io.pollux.core.internal.stream;

import io.pollux.core.internal.control.ControlHandler;
import io.pollux.core.internal.memory.Holder;
import io.pollux.linux.Sockets;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Shows a socket to the memory budget, and does to it what that decides. */
final class SocketHolder extends Holder {
  private static final Object OUTGOING = new Object();

  /** Why the budget has ended it, though it may still be saying so to its peer. */
  @Nullable IOException eviction;

  private final StreamSocket socket;

  SocketHolder(StreamSocket socket) {
    super(socket.transport.budget);
    this.socket = socket;
  }

  void update(int receivedBytes, int sentBytes) {
    Outbound outbound = socket.outbound;
    ControlHandler handler = socket.controlHandler();
    boolean blocked = outbound.isBlocked() || (handler != null && handler.isHeldByPeer());
    long shared = outbound.sharedBytes();
    update(
        socket.heldInputBytes() + Math.max(0, outbound.bufferedBytes() - shared),
        shared,
        socket.inbound.gatheredBytes(),
        blocked ? Awaits.READER : socket.inbound.isPaused() ? Awaits.NOBODY : Awaits.SENDER,
        blocked ? sentBytes : receivedBytes + sentBytes);
  }

  @Override
  protected void refresh() {
    update(0, 0);
  }

  @Override
  protected int unacknowledgedBytes() {
    return Sockets.unacknowledgedBytes(socket.fd);
  }

  /** All the sockets of one listener have the same action for their end. */
  @Override
  protected Object queueKey() {
    return socket.context.accepted() ? socket.context.onGone() : OUTGOING;
  }

  @Override
  protected long maxWaitNanos() {
    return socket.settings().stallTimeoutNanos();
  }

  @Override
  protected boolean hasEnded() {
    return !socket.isOpen();
  }

  @Override
  protected void onWaitOver() {
    socket.updateInterest();
  }

  @Override
  protected boolean shed(Runnable then) {
    ControlHandler handler = socket.controlHandler();
    if (handler == null || !handler.canShed()) {
      return false;
    }
    // This may be inside another connection's callback.
    socket.transport.loop.immediates.add(
        () -> {
          handler.shed();
          then.run();
        });
    return true;
  }

  @Override
  protected void end(IOException cause) {
    boolean mayAnswer =
        eviction == null
            && socket.outbound.acceptsWrites()
            && socket.queuedBytes() == 0
            && socket.events().control() != null;
    eviction = cause;
    if (!mayAnswer) {
      socket.fail(CloseKind.MEMORY_BUDGET, cause);
      return;
    }
    // This may be inside another connection's callback.
    socket.inbound.pause(Pause.EVICTED);
    socket.transport.loop.immediates.add(
        () -> {
          if (socket.isOpen()) {
            socket.events().onOutOfMemory(cause);
          }
          if (!socket.isClosing()) {
            socket.fail(CloseKind.MEMORY_BUDGET, cause);
          }
        });
  }

  @Override
  public String toString() {
    return socket.toString();
  }
}

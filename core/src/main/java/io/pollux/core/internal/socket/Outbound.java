package io.pollux.core.internal.socket;

import io.pollux.core.internal.buffer.ByteQueue;
import io.pollux.core.internal.buffer.FileRange;
import io.pollux.core.internal.control.Budget;
import io.pollux.core.internal.sys.Errno;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The writing half of a socket: its queue, its water marks, and the end of its output. */
public final class Outbound {
  /** A call that has to read the disk holds the loop up, so none is long. */
  private static final int SENDFILE_BYTES_MAX = 512 * 1024;

  /** What a queued file adds for the water marks, or small ones could use up the descriptors. */
  private static final int DESCRIPTOR_WEIGHT_BYTES = 16 * 1024;

  private enum State {
    OPEN,
    /** Writes are refused, and the output ends once the queue has been sent. */
    ENDING,
    ENDED
  }

  private final StreamSocket socket;
  private final ByteQueue queue;
  private State state = State.OPEN;
  private @Nullable FlushWaiters waiters;
  private volatile boolean unwritable;

  /** Whether this waits in the {@link Sender}. */
  private boolean scheduled;

  /** Whether the kernel's buffer was full at the last send. */
  private boolean blocked;

  /** Why a send failed, while the socket stays open for the input that came before that. */
  private short sendErrno;

  /** Whether the kernel has confirmed that, so that the input is sure to end too. */
  private boolean hungUp;

  Outbound(StreamSocket socket, ByteQueue queue) {
    this.socket = socket;
    this.queue = queue;
  }

  /** Returns the queue, to append to and then {@link #endWrite}; null if writing is refused. */
  public @Nullable ByteQueue beginWrite() {
    if (state != State.OPEN) {
      return null;
    }
    if (queue.bufferedBytes() > socket.settings().maxOutputBytes()) {
      failOverLimit(queue.bufferedBytes());
    } else if (queue.bufferedBytes() > socket.transport.budget.limitBytes()) {
      socket.memory().evict();
    }
    return state == State.OPEN ? queue : null;
  }

  public void endWrite() {
    if (waterLevel() > socket.settings().highWaterBytes()) {
      becomeUnwritable();
    }
    if (unwritable || blocked) {
      socket.noteHeld(0, 0);
    }
    scheduleUnlessBlocked();
    if (queue.bufferedBytes() > Budget.STEP_BYTES) {
      checkBudget();
    }
  }

  /** A write cannot wait, so far past the budget its connection is ended instead. */
  private void checkBudget() {
    socket.transport.budget.publish();
    if (socket.transport.budget.isPast(Budget.Mark.TIGHT)) {
      SocketMemory memory = socket.memory();
      memory.update(0, 0);
      if (!memory.acceptsOutput() && !socket.reservesForOutput()) {
        memory.evict();
      }
    }
  }

  private long waterLevel() {
    return queuedBytes() + (long) queue.files() * DESCRIPTOR_WEIGHT_BYTES;
  }

  /** Completes the future, in a flush, once everything written so far is with the kernel. */
  public void whenFlushed(CompletableFuture<Void> future) {
    if (!socket.isOpen()) {
      socket.transport.loop.closes.add(() -> socket.completeAsEnded(future));
      return;
    }
    if (waiters == null) {
      waiters = new FlushWaiters();
    }
    waiters.add(queuedBytes(), future);
    scheduleUnlessBlocked();
  }

  /** Refuses further writes, and ends the output after the queued ones. */
  public void end() {
    if (state == State.OPEN) {
      state = State.ENDING;
      scheduleUnlessBlocked();
    }
  }

  /** Any thread, though others may see it late. */
  public long queuedBytes() {
    return queue.size() + socket.layer.carriedBytes();
  }

  /** Any thread, though others may see it late. Returns the part that takes memory. */
  long bufferedBytes() {
    return queue.bufferedBytes() + socket.layer.heldOutputBytes();
  }

  long sharedBytes() {
    return queue.sharedBytes();
  }

  public boolean acceptsWrites() {
    return state == State.OPEN;
  }

  /** Moves the queued output to the wire of a new layer, which must not change it. */
  public void moveQueuedTo(ByteQueue wire) {
    wire.takeAll(queue);
  }

  /** Any thread. */
  boolean isUnwritable() {
    return unwritable;
  }

  boolean isBlocked() {
    return blocked;
  }

  boolean awaitsRoom() {
    return blocked && !hungUp;
  }

  /** The kernel has room, or an error. */
  void onReady(boolean hangUp) {
    if (sendErrno == 0) {
      schedule();
    } else if (hangUp) {
      hungUp = true;
      socket.updateInterest();
    } else {
      failIfBroken();
    }
  }

  /** A send that took the error leaves a receive only the end of the stream, which is not one. */
  boolean hasTakenReset() {
    return sendErrno != 0 && sendErrno != Errno.EPIPE;
  }

  void failIfBroken() {
    if (sendErrno != 0) {
      socket.failCall("send", sendErrno);
    }
  }

  boolean hasEnded() {
    return state == State.ENDED;
  }

  void becomeUnwritable() {
    if (!unwritable) {
      unwritable = true;
      if (socket.pausesWhenUnwritable() && sendErrno == 0) {
        socket.inbound.pause(Pause.BACK_PRESSURE);
      }
    }
  }

  void failOverLimit(long queuedBytes) {
    socket.fail(
        CloseKind.OUTPUT_LIMIT,
        new IOException(
            "%s has %d bytes of unsent output, which is over maxOutputBytes (%d)"
                .formatted(socket, queuedBytes, socket.settings().maxOutputBytes())));
  }

  void schedule() {
    if (!scheduled) {
      scheduled = true;
      socket.transport.sender.add(this);
    }
  }

  public void scheduleUnlessBlocked() {
    if (!blocked) {
      schedule();
    }
  }

  /** This socket's turn in the {@link Sender} has come. */
  void flush() {
    scheduled = false;
    ByteQueue wire = socket.layer.toWire(queue, state == State.ENDING);
    FileRange file = wire.firstFile();
    if (file != null) {
      sendFile(file);
    } else if (wire.size() > 0) {
      socket.transport.sender.stage(this, socket, wire);
    } else if (socket.isOpen()) {
      afterProgress();
    }
  }

  private void sendFile(FileRange file) {
    int length = (int) Math.min(file.remaining(), SENDFILE_BYTES_MAX);
    try {
      int result = file.mustBeCopied() || !socket.canSplice() ? 0 : file.sendTo(socket.fd, length);
      if (file.mustBeCopied() || !socket.canSplice()) {
        socket.transport.sender.stage(this, socket, file);
      } else {
        onSent(result, length);
      }
    } catch (IOException unreadable) {
      socket.fail(CloseKind.IO_FAILED, unreadable);
    }
  }

  void onSent(int result, int attemptedBytes) {
    if (!socket.isOpen()) {
      return;
    }
    if (result < 0 && !StreamSocket.isTransient(-result)) {
      sendErrno = (short) -result;
      if (!socket.mayHaveAnswerToRead()) {
        failIfBroken();
        return;
      }
      socket.inbound.resume(Pause.BACK_PRESSURE); // the output will never drain
    }
    int sent = Math.max(0, result);
    long completed = socket.layer.onSent(queue, sent);
    if (waiters != null) {
      waiters.advance(completed);
    }
    boolean wasBlocked = blocked;
    blocked = sent < attemptedBytes;
    socket.noteSent(sent > 0 || !wasBlocked);
    if (blocked || wasBlocked) {
      socket.updateInterest();
    }
    socket.noteHeld(0, sent);
    if (!isDrained()) {
      scheduleUnlessBlocked();
    }
    afterProgress();
  }

  private boolean isDrained() {
    return queue.size() == 0 && socket.layer.isDrained(state == State.ENDING);
  }

  /** Runs callbacks, each of which may write to the socket or close it. */
  private void afterProgress() {
    if (waiters != null) {
      waiters.completeReached();
    }
    if (unwritable && waterLevel() <= socket.settings().lowWaterBytes()) {
      unwritable = false;
      socket.inbound.resume(Pause.BACK_PRESSURE);
      if (state == State.OPEN) {
        socket.events().onWritable();
      }
    }
    if (state == State.ENDING && isDrained()) {
      state = State.ENDED;
      socket.ending().onOutputEnded();
    }
  }

  /** Drops whatever is queued: the socket has ended. */
  void discard() {
    state = State.ENDED;
    blocked = false;
    queue.clear();
  }

  /** Settles the waiters of a socket that has ended. */
  void settleWaiters(@Nullable Throwable cause) {
    if (waiters != null) {
      waiters.completeReached();
      if (cause != null) {
        waiters.failAll(cause);
      }
    }
  }
}

package io.pollux.core.internal.socket;

import io.pollux.core.internal.buffer.FileRange;
import io.pollux.core.internal.control.Budget;
import java.util.ArrayList;
import java.util.List;

/**
 * Calls that other threads have made on one socket. The loop runs them soon, and also just before
 * any call of its own on that socket, so nothing overtakes a call that happened before it.
 *
 * <p>Every method but {@link #run} is for any thread. No lock is held while a call runs.
 */
final class CallQueue {
  private final StreamSocket socket;
  private List<Runnable> calls = new ArrayList<>();
  private volatile boolean hasCalls;
  private long writtenBytes;
  private boolean writesRefused;

  /** Whether the writes here, with the socket's own queue, are past the high-water mark. */
  private volatile boolean overHighWater;

  CallQueue(StreamSocket socket) {
    this.socket = socket;
  }

  /** Returns true if the call will run, and false if the loop has stopped. */
  synchronized boolean add(Runnable call) {
    if (!hasCalls && !socket.transport.loop.post(this::runPosted)) {
      return false;
    }
    calls.add(call);
    hasCalls = true;
    return true;
  }

  /** Returns whether the array, which must never change, was accepted. */
  synchronized boolean write(byte[] bytes) {
    if (!admit(bytes.length)) {
      return false;
    }
    writtenBytes += bytes.length;
    Runnable write = () -> socket.writeNow(queue -> queue.appendShared(bytes));
    if (bytes.length <= Budget.STEP_BYTES) {
      return add(write);
    }
    // Threads can make these faster than the loop takes them.
    Budget budget = socket.transport.budget;
    budget.addShared(bytes);
    return add(
        () -> {
          write.run();
          budget.removeShared(bytes);
        });
  }

  /** Takes the file only if it returns true. */
  synchronized boolean write(FileRange file) {
    return admit(file.remaining())
        && add(
            () -> {
              if (!socket.writeNow(queue -> queue.append(file))) {
                file.close();
              }
            });
  }

  private boolean admit(long size) {
    if (writesRefused || !socket.isOpen()) {
      return false;
    }
    long bufferedBytes = socket.outbound.bufferedBytes() + writtenBytes;
    if (bufferedBytes > socket.settings().maxOutputBytes()) {
      writesRefused = true;
      add(() -> socket.outbound.failOverLimit(bufferedBytes));
      return false;
    }
    overHighWater |= queuedBytes() + size > socket.settings().highWaterBytes();
    return true;
  }

  synchronized void refuseWrites() {
    writesRefused = true;
  }

  synchronized boolean acceptsWrites() {
    return !writesRefused && !overHighWater;
  }

  synchronized long queuedBytes() {
    return socket.outbound.queuedBytes() + writtenBytes;
  }

  /** Loop only. Runs the calls that were added before this one began. */
  void run() {
    if (hasCalls) {
      runPosted();
    }
  }

  /** Always takes the lock: the task can start before its poster has added the call. */
  private void runPosted() {
    List<Runnable> taken;
    synchronized (this) {
      taken = calls;
      calls = new ArrayList<>();
      hasCalls = false;
      writtenBytes = 0;
      if (overHighWater) {
        // A writer may have seen "unwritable". It is owed an onWritable, however the sizes stand.
        socket.outbound.becomeUnwritable();
        overHighWater = false;
      }
    }
    taken.forEach(Runnable::run);
  }
}

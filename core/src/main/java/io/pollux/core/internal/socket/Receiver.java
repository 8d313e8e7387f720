package io.pollux.core.internal.socket;

import io.pollux.core.internal.buffer.Slot;
import io.pollux.core.internal.io.Batch;
import io.pollux.core.internal.io.SocketIo;
import io.pollux.core.internal.memory.LoopBudget;
import io.pollux.core.internal.poller.Loop;
import io.pollux.core.internal.sys.IoBuffer;
import java.util.ArrayList;
import java.util.List;

/** A loop's receiver, which gathers the readable sockets and reads them a batch at a time. */
final class Receiver {
  /** The extra cache line keeps the starts of the slots out of one cache set. */
  private static final int SLOT_STRIDE = Slot.BYTES + 64;

  static final int MEMORY_BYTES = Batch.CAPACITY * SLOT_STRIDE;

  /** Large messages go in smaller batches, so that they are still in cache when they are sent. */
  private static final int BATCH_BYTES_TARGET = 192 * 1024;

  private static final int BATCH_SIZE_MIN = 4;

  private final Loop loop;
  private final SocketIo io;
  private final Sender sender;
  private final LoopBudget budget;
  private final Slot[] slots = new Slot[Batch.CAPACITY];
  private final Batch batch = new Batch();
  private final List<Inbound> readers = new ArrayList<>(Batch.CAPACITY);
  private final Runnable flushJob = this::flush;
  private boolean flushRequested;
  private int batchSize = Batch.CAPACITY;

  Receiver(Loop loop, SocketIo io, IoBuffer memory, Sender sender, LoopBudget budget) {
    this.loop = loop;
    this.io = io;
    this.sender = sender;
    this.budget = budget;
    for (int i = 0; i < slots.length; i++) {
      slots[i] = new Slot(memory, i * SLOT_STRIDE);
    }
  }

  /** The descriptor stays the socket's until the close phase, whatever callbacks do before it. */
  void add(Inbound reader, Conduit conduit, int fd) {
    if (!conduit.canBatch()) {
      receiveAlone(reader, conduit, fd);
      return;
    }
    Slot slot = spareSlot();
    batch.add(fd, slot.memory, slot.offset, reader.readBytes());
    readers.add(reader);
    if (batch.size >= batchSize) {
      receive();
    } else if (!flushRequested) {
      flushRequested = true;
      loop.flushes.add(flushJob);
    }
  }

  private void receiveAlone(Inbound reader, Conduit conduit, int fd) {
    Slot slot = spareSlot();
    reader.onReceived(slot, conduit.read(fd, slot.memory, slot.offset, reader.readBytes()));
    sender.send();
    slot.reclaim();
    budget.publish();
  }

  /** Returns a slot that no waiting receive has. Reclaim it before the next {@link #add}. */
  Slot spareSlot() {
    return slots[batch.size];
  }

  private void flush() {
    flushRequested = false;
    if (batch.size > 0 && !loop.isStopping()) {
      receive();
    }
  }

  private void receive() {
    int count = batch.size;
    io.receive(batch);
    int bytes = 0;
    for (int i = 0; i < count; i++) {
      bytes += Math.max(0, batch.results[i]);
      readers.get(i).onReceived(slots[i], batch.results[i]);
    }
    batch.size = 0;
    readers.clear();

    sender.send();
    for (int i = 0; i < count; i++) {
      slots[i].reclaim();
    }
    budget.publish();
    batchSize = Math.clamp(BATCH_BYTES_TARGET / (bytes / count + 1), BATCH_SIZE_MIN, slots.length);
  }
}

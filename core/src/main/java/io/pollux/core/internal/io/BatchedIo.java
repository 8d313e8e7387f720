package io.pollux.core.internal.io;

import static io.pollux.core.internal.sys.Sys.DESCRIPTORS;
import static io.pollux.core.internal.sys.Sys.SOCKETS;
import static io.pollux.core.internal.sys.Sys.SYSTEM;

import io.pollux.core.internal.sys.CallRing;
import io.pollux.core.internal.sys.Errno;
import io.pollux.core.internal.sys.IoBuffer;
import java.io.IOException;

/** One {@code io_uring_enter} per batch. Whatever the ring does not take goes by plain calls. */
public final class BatchedIo implements SocketIo {
  /** For fewer sockets than this, plain calls are as fast. */
  public static final int WORTHWHILE_SIZE = 3;

  private final CallRing ring;
  private int smallestBatch;

  private volatile Choice choice;

  private BatchedIo(CallRing ring, int smallestBatch, String reason) {
    this.ring = ring;
    this.smallestBatch = smallestBatch;
    choice = new Choice(IoPath.BATCHED, reason);
  }

  @Override
  public Choice choice() {
    return choice;
  }

  /** Sets up a ring for batches of {@code smallestBatch} sockets or more, and proves it works. */
  public static BatchedIo open(int smallestBatch, String reason) throws IOException {
    CallRing ring = SYSTEM.openRing(Batch.CAPACITY);
    try {
      selfTest(ring);
    } catch (IOException e) {
      ring.close();
      throw e;
    }
    return new BatchedIo(ring, smallestBatch, reason);
  }

  /** A kernel that parked a receive on an empty socket, rather than fail it, would stall a loop. */
  private static void selfTest(CallRing ring) throws IOException {
    try (IoBuffer memory = SYSTEM.allocate(1)) {
      int[] pair = new int[2];
      Errno.check(SOCKETS.pair(pair), "socketpair");
      int[] results = new int[2];
      ring.prepareReceive(pair[0], memory, 0, 1);
      ring.prepareSend(pair[1], memory, 0, 1); // ends the receive if it was parked
      int ran = ring.submit(results);
      DESCRIPTORS.close(pair[0]);
      DESCRIPTORS.close(pair[1]);
      if (ran != 2 || results[0] != -Errno.EAGAIN || results[1] != 1) {
        throw new IOException("io_uring does not complete non-blocking socket calls at once");
      }
    }
  }

  @Override
  public void receive(Batch batch) {
    int done = 0;
    if (batch.size >= smallestBatch) {
      for (int i = 0; i < batch.size; i++) {
        ring.prepareReceive(batch.fds[i], batch.memories[i], batch.offsets[i], batch.lengths[i]);
      }
      done = ring.submit(batch.results);
    }
    PlainIo.receiveFrom(batch, done);
  }

  @Override
  public void send(Batch batch) {
    int done = 0;
    if (batch.size >= smallestBatch) {
      for (int i = 0; i < batch.size; i++) {
        ring.prepareSend(batch.fds[i], batch.memories[i], batch.offsets[i], batch.lengths[i]);
      }
      done = ring.submit(batch.results);
    }
    PlainIo.sendFrom(batch, done);
  }

  @Override
  public void onEmbedded() {
    if (smallestBatch == WORTHWHILE_SIZE) { // else the user has insisted on the ring
      smallestBatch = Integer.MAX_VALUE;
      choice = new Choice(IoPath.PLAIN, "the loop is embedded");
    }
  }

  @Override
  public void close() {
    ring.close();
  }
}

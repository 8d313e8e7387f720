package io.pollux.core.internal.stream;

import io.pollux.core.internal.buffer.ChunkPool;
import java.io.IOException;
import java.util.LinkedHashSet;

/** Keeps a loop's buffered bytes under its budget, by ending those who hold them up. */
final class MemoryBudget {
  private final ChunkPool pool;
  private final long limitBytes;

  /** The sockets with unread input or blocked output; the one stalled longest comes first. */
  private final LinkedHashSet<StreamSocket> holders = new LinkedHashSet<>();

  /** What the handlers of the sockets that were ended in this turn keep until they hear of it. */
  private long lingeringBytes;

  MemoryBudget(ChunkPool pool, long limitBytes) {
    this.pool = pool;
    this.limitBytes = limitBytes;
  }

  /** Notes whether the socket holds bytes up now, and whether it has just moved some. */
  void update(StreamSocket socket, boolean progressed) {
    if (socket.isOpen() && (socket.heldInputBytes() > 0 || socket.outbound.isBlocked())) {
      if (progressed || !socket.holdsBudget) {
        holders.addLast(socket);
      }
      socket.holdsBudget = true;
    } else if (socket.holdsBudget) {
      socket.holdsBudget = false;
      holders.remove(socket);
    }
  }

  /** Ends holders until the loop is within its budget. Returns false if that was not enough. */
  boolean enforce() {
    while (pool.usedBytes() > limitBytes) {
      if (holders.isEmpty()) {
        return false;
      }
      end(longestStalled());
    }
    return true;
  }

  /** Returns whether new input should wait for the close phase, which frees much memory. */
  boolean awaitsCloses() {
    return lingeringBytes > limitBytes / 4;
  }

  void end(StreamSocket socket) {
    int keptBytes = socket.inbound.keptBytes();
    if (keptBytes > 0) {
      lingeringBytes += keptBytes;
      socket.transport.loop.closes.add(() -> lingeringBytes -= keptBytes);
    }
    socket.fail(
        CloseKind.MEMORY_BUDGET,
        new IOException(
            "%s held %d bytes when its loop went over its buffer budget of %d bytes"
                .formatted(socket, socket.heldBytes(), limitBytes)));
  }

  /** Passes over small holders, such as half a request, whose end would free next to nothing. */
  private StreamSocket longestStalled() {
    long worthwhileBytes = pool.usedBytes() / holders.size() / 4;
    StreamSocket largest = holders.getFirst();
    for (StreamSocket holder : holders) {
      if (holder.heldBytes() >= worthwhileBytes) {
        return holder;
      }
      largest = holder.heldBytes() > largest.heldBytes() ? holder : largest;
    }
    return largest;
  }
}

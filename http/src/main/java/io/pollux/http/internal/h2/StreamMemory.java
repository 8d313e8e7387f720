package io.pollux.http.internal.h2;

import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Does among one connection's streams what the memory budget does among connections. That takes
 * each for one message, and so would let a hundred streams overdraw as one.
 */
final class StreamMemory {
  /** A stream that waits for its peer goes before one that moves. */
  private static final Comparator<Http2Stream<?>> WORST_LAST =
      Comparator.<Http2Stream<?>, Boolean>comparing(Http2Stream::isStalled)
          .thenComparingLong(Http2Stream::heldBytes);

  private final Http2Session session;
  private final AtomicInteger awaited = new AtomicInteger();
  private volatile boolean withholds;
  private volatile boolean reviewDue;

  StreamMemory(Http2Session session) {
    this.session = session;
  }

  /**
   * Returns whether a stream may be given credit. When memory is short, only the largest of the
   * bodies that are being gathered grows, so that one of them gets through.
   */
  boolean mayGrow(StreamAccount account) {
    if (account.gatheredBytes() == 0 || account.hasRoomToGather()) {
      return true;
    }
    withholds = true; // before the look, so that a release on another thread sees it
    return session.streams.values().stream()
        .map(stream -> stream.account)
        .noneMatch(
            other ->
                other != null
                    && other.isAwaited() == account.isAwaited()
                    && other.gatheredBytes() > account.gatheredBytes());
  }

  /** Any thread. */
  void onReleased() {
    if (withholds) {
      withholds = false;
      session.context.post(() -> session.streams.values().forEach(Http2Stream::grantCredit));
    }
  }

  /** Any thread. Returns how many streams have a reader that waits for all of the body. */
  int countAwaited(int change) {
    return awaited.addAndGet(change);
  }

  /** Any thread. */
  void reviewSoon() {
    if (!reviewDue) {
      reviewDue = true;
      session.context.post(this::review);
    }
  }

  /** Runs callbacks. */
  void review() {
    while (reviewDue) {
      reviewDue = false;
      LongSummaryStatistics held =
          session.streams.values().stream().mapToLong(Http2Stream::heldBytes).summaryStatistics();
      if (held.getCount() > 1
          && session
              .connection
              .control()
              .account()
              .isOverdrawn(held.getMax(), held.getSum() - held.getMax())) {
        reviewDue = true;
        shed();
      }
    }
  }

  boolean canShed() {
    return session.streams.values().stream().anyMatch(stream -> stream.heldBytes() > 0);
  }

  /** Frees a quarter or more, since one stream at a time could fall behind. Runs callbacks. */
  void shed() {
    List<Http2Stream<?>> worstFirst =
        session.streams.values().stream().sorted(WORST_LAST.reversed()).toList();
    long owedBytes = worstFirst.stream().mapToLong(Http2Stream::heldBytes).sum() / 4;
    for (int i = 0; i < worstFirst.size() && owedBytes > 0; i++) {
      long heldBytes = worstFirst.get(i).heldBytes();
      if (heldBytes > 0) {
        owedBytes -= heldBytes;
        worstFirst.get(i).onEvicted();
      }
    }
  }
}

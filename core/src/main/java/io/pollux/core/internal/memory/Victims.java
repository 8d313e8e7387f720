package io.pollux.core.internal.memory;

import io.pollux.core.internal.poller.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/** Chooses whom to end, from one look at some holders. */
final class Victims {
  private final List<Candidate> candidates = new ArrayList<>();

  /** Ending one who shares an array frees only this part of it, on average. */
  private final double sharedPart;

  /** A smaller holder, such as of half a request, would free next to nothing. */
  private final long worthwhileBytes;

  record Candidate(
      Holder holder, Standing standing, long movedNanos, long ownBytes, long sharedBytes) {}

  Victims(Collection<Holder> holders, long usedBytes) {
    long now = Clock.now();
    long own = 0;
    long shared = 0;
    for (Holder holder : holders) {
      Candidate candidate = holder.asCandidate(now);
      candidates.add(candidate);
      own += candidate.ownBytes;
      shared += candidate.sharedBytes;
    }
    sharedPart = Math.clamp((usedBytes - own) / (shared + 1.0), 0, 1);
    worthwhileBytes = usedBytes / Math.max(1, candidates.size()) / 4;
  }

  long largestBytes() {
    return candidates.stream()
        .filter(it -> !it.holder.isExempt())
        .mapToLong(it -> it.ownBytes + it.sharedBytes)
        .max()
        .orElse(0);
  }

  /** Marks enough to free {@code bytes}, and {@code slackBytes} more unless they are trusted. */
  List<Holder> markForEviction(long bytes, long slackBytes) {
    List<Holder> chosen = new ArrayList<>();
    long left = bytes;
    for (Candidate next : bytes > 0 ? inOrder() : List.<Candidate>of()) {
      if (left <= (next.standing == Standing.TRUSTED || isSmall(next) ? 0 : -slackBytes)) {
        break;
      }
      if (!next.holder.isExempt() && next.holder.markForEviction(next.standing, sharedPart)) {
        chosen.add(next.holder);
        left -= freedBytes(next);
      }
    }
    return chosen;
  }

  /** Like {@link #markForEviction}, and only of those who have stalled. */
  List<Holder> markStalled(long bytes) {
    List<Holder> chosen = new ArrayList<>();
    long left = bytes;
    for (Candidate next : inOrder()) {
      if (next.standing == Standing.STALLED
          && ((left > 0 && !isSmall(next)) || next.holder.holdsUpOthers())
          && next.holder.markForEviction(next.standing, sharedPart)) {
        chosen.add(next.holder);
        left -= freedBytes(next);
      }
    }
    return chosen;
  }

  private List<Candidate> inOrder() {
    candidates.sort(
        Comparator.comparing(this::isSmall)
            .thenComparing(Candidate::standing)
            .thenComparingLong(Candidate::movedNanos));
    return candidates;
  }

  private boolean isSmall(Candidate candidate) {
    return freedBytes(candidate) < worthwhileBytes;
  }

  private long freedBytes(Candidate candidate) {
    return candidate.ownBytes + (long) (candidate.sharedBytes * sharedPart);
  }
}

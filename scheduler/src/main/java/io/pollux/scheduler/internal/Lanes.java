package io.pollux.scheduler.internal;

import io.pollux.core.EventLoop;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The loops of a scheduler. Every method is for any thread. */
public final class Lanes {
  private final Lane[] lanes;
  private final AtomicInteger turn = new AtomicInteger();

  public Lanes(List<EventLoop> loops) {
    lanes =
        IntStream.range(0, loops.size())
            .mapToObj(i -> new Lane(loops.get(i), i))
            .toArray(Lane[]::new);
  }

  public int size() {
    return lanes.length;
  }

  /** Returns the lane whose thread the caller is on. */
  public @Nullable Lane current() {
    for (Lane lane : lanes) {
      if (lane.loop.inLoop()) {
        return lane;
      }
    }
    return null;
  }

  /** Returns the caller's lane if it has one, and else each in turn. */
  public Lane nearest() {
    Lane current = current();
    return current == null ? next() : current;
  }

  public Lane next() {
    return lanes.length == 1
        ? lanes[0]
        : lanes[Math.floorMod(turn.getAndIncrement(), lanes.length)];
  }
}

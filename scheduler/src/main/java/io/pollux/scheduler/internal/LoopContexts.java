package io.pollux.scheduler.internal;

import io.pollux.core.EventLoop;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The loops of a scheduler. Every method is for any thread. */
public final class LoopContexts {
  private final LoopContext[] contexts;
  private final AtomicInteger turn = new AtomicInteger();

  public LoopContexts(List<EventLoop> loops) {
    contexts =
        IntStream.range(0, loops.size())
            .mapToObj(i -> new LoopContext(loops.get(i), i))
            .toArray(LoopContext[]::new);
  }

  public int size() {
    return contexts.length;
  }

  /** Returns the context whose thread the caller is on. */
  public @Nullable LoopContext current() {
    for (LoopContext context : contexts) {
      if (context.loop.inLoop()) {
        return context;
      }
    }
    return null;
  }

  /** Returns the caller's context if it has one, and else each in turn. */
  public LoopContext nearest() {
    LoopContext current = current();
    return current == null ? next() : current;
  }

  public LoopContext next() {
    return contexts.length == 1
        ? contexts[0]
        : contexts[Math.floorMod(turn.getAndIncrement(), contexts.length)];
  }
}

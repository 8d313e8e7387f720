package io.pollux.core;

import io.pollux.core.internal.control.Checks;
import io.pollux.core.internal.poller.Clock;
import io.pollux.core.internal.poller.PlainResource;
import io.pollux.core.internal.poller.Resource;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;

/**
 * Signals from any thread to a loop. Those that arrive before the loop gets to them add up, and the
 * callback runs once with their sum, so signalling never fills a queue.
 *
 * @see EventLoop#counter
 */
public final class Counter extends Handle {
  private final PlainResource resource;
  private final LongConsumer callback;
  private final AtomicLong undelivered = new AtomicLong();

  Counter(EventLoop owner, LongConsumer callback) {
    super(owner);
    this.resource = new PlainResource(owner.loop, "a counter");
    this.callback = callback;
  }

  /** Any thread. Adds one. Returns false if this counter is closed. */
  public boolean signal() {
    return add(1);
  }

  /**
   * Any thread. Adds a positive amount; the sum stops at {@link Long#MAX_VALUE}. Returns false if
   * this counter is closed.
   */
  public boolean add(long amount) {
    Checks.positive(amount, "amount");
    return isOpen()
        && (undelivered.getAndAccumulate(amount, Clock::plus) > 0
            || owner.loop.post(this::deliver));
  }

  private void deliver() {
    long sum = undelivered.getAndSet(0);
    if (isOpen()) {
      callback.accept(sum);
    }
  }

  @Override
  public boolean isOpen() {
    return resource.isOpen();
  }

  /** Any thread. Signals that have not been delivered yet are dropped. */
  @Override
  public void close() {
    resource.close();
  }

  @Override
  Resource resource() {
    return resource;
  }
}

package io.pollux.core;

import static java.util.Objects.requireNonNull;

import io.pollux.core.internal.poller.PlainResource;
import io.pollux.core.internal.poller.Resource;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

/**
 * A bounded queue of messages from any thread to a loop. Each accepted message is delivered once,
 * in order.
 *
 * @param <T> the type of the messages
 * @see EventLoop#mailbox
 */
public final class Mailbox<T> extends Handle {
  private final PlainResource resource;
  private final Consumer<? super T> callback;
  private final Semaphore room;

  Mailbox(EventLoop owner, int capacity, Consumer<? super T> callback) {
    super(owner);
    this.resource = new PlainResource(owner.loop, "a mailbox");
    this.callback = callback;
    this.room = new Semaphore(capacity);
  }

  /** Any thread. Never waits: returns false if this mailbox is full or closed. */
  public boolean offer(T message) {
    requireNonNull(message, "message");
    return isOpen()
        && room.tryAcquire()
        && owner.loop.post(
            () -> {
              room.release();
              callback.accept(message);
            });
  }

  @Override
  public boolean isOpen() {
    return resource.isOpen();
  }

  /** Any thread. Refuses further messages. Those already accepted are still delivered. */
  @Override
  public void close() {
    resource.close();
  }

  @Override
  Resource resource() {
    return resource;
  }
}

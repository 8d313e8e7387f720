package io.pollux.core;

import io.pollux.core.internal.poller.Resource;

/** Something that lives on one loop until it is closed, and meanwhile keeps that loop running. */
public abstract class Handle implements AutoCloseable {
  final EventLoop owner;

  Handle(EventLoop owner) {
    this.owner = owner;
  }

  /** Any thread. Returns the loop on which this handle's callbacks run. */
  public final EventLoop loop() {
    return owner;
  }

  /** Lets {@link EventLoop#run()} return although this handle is open. It still works meanwhile. */
  public final void unref() {
    owner.loop.requireOwner("unref");
    owner.loop.resources.setReferenced(resource(), false);
  }

  /** Undoes {@link #unref}. */
  public final void ref() {
    owner.loop.requireOwner("ref");
    owner.loop.resources.setReferenced(resource(), true);
  }

  /** Any thread. Returns false once this handle has ended. */
  public abstract boolean isOpen();

  /** Any thread. Ends this handle. It never waits, and a second call does nothing. */
  @Override
  public abstract void close();

  abstract Resource resource();
}

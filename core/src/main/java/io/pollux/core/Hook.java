package io.pollux.core;

import io.pollux.core.internal.poller.Presence;
import io.pollux.core.internal.poller.Resource;

/**
 * A callback that runs in one phase of every turn of a loop, until it is closed.
 *
 * @see EventLoop#onIdle
 * @see EventLoop#onPrepare
 * @see EventLoop#onCheck
 */
public final class Hook extends Handle {
  private final Presence presence;

  Hook(EventLoop owner, Presence presence) {
    super(owner);
    this.presence = presence;
  }

  @Override
  public boolean isOpen() {
    return presence.isOpen();
  }

  @Override
  public void close() {
    presence.close();
  }

  @Override
  Resource resource() {
    return presence;
  }
}

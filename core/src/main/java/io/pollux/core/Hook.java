package io.pollux.core;

import io.pollux.core.internal.poller.PlainResource;
import io.pollux.core.internal.poller.Resource;

/**
 * A callback that runs in one phase of every turn of a loop, until it is closed.
 *
 * @see EventLoop#onIdle
 * @see EventLoop#onPrepare
 * @see EventLoop#onCheck
 */
public final class Hook extends Handle {
  private final PlainResource resource;

  Hook(EventLoop owner, PlainResource resource) {
    super(owner);
    this.resource = resource;
  }

  @Override
  public boolean isOpen() {
    return resource.isOpen();
  }

  @Override
  public void close() {
    resource.close();
  }

  @Override
  Resource resource() {
    return resource;
  }
}

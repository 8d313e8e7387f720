package io.pollux.core.internal.poller;

/** The resource of a handle that has no descriptor or deadline: it is only open or closed. */
public final class PlainResource extends Resource {
  private final Loop loop;
  private final String description;
  private volatile boolean open = true;

  public PlainResource(Loop loop, String description) {
    this.description = description;
    this.loop = loop;
    loop.requireNotStopping();
    loop.resources.add(this);
  }

  /** Any thread. */
  public boolean isOpen() {
    return open;
  }

  /** Any thread. */
  public void close() {
    open = false;
    loop.runOrPost(() -> loop.resources.remove(this));
  }

  @Override
  protected void stop() {
    close();
  }

  @Override
  public String toString() {
    return description;
  }
}

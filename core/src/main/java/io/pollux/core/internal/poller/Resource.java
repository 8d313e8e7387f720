package io.pollux.core.internal.poller;

/** Something that can be open on a loop. While open and referenced, it keeps the loop alive. */
public abstract class Resource {
  static final int NOT_OPEN = -1;

  int slot = NOT_OPEN;
  boolean referenced = true;

  /** Whether a draining loop waits for this to end. The answer must not change. */
  protected boolean delaysShutdown() {
    return false;
  }

  /** Whether clients would wait on this if it outlived its loop. */
  protected boolean holdsPort() {
    return false;
  }

  /** The loop has begun to drain. May run callbacks. */
  protected void drain() {}

  /** The loop is ending: be removed from it now, or by the end of the next close phase. */
  protected abstract void stop();
}

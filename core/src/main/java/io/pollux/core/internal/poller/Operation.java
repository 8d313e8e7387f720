package io.pollux.core.internal.poller;

/** A resource that owns a descriptor and waits for epoll to report it ready. */
public abstract class Operation extends Resource {
  public final int fd;
  int generation;
  int interest;

  protected Operation(int fd) {
    this.fd = fd;
  }

  /** Epoll reported {@code events}. They can include HUP and ERR, which no interest masks. */
  protected abstract void onReady(int events);
}

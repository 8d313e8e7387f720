package io.pollux.core;

import static io.pollux.core.internal.poller.DescriptorWatch.READABLE;
import static io.pollux.core.internal.poller.DescriptorWatch.WRITABLE;

import io.pollux.core.internal.poller.DescriptorWatch;
import io.pollux.core.internal.poller.Resource;
import java.io.IOException;

/**
 * Tells when a descriptor from other code, such as a native library, is ready. The callback runs on
 * every turn for as long as it stays ready. A hang-up or an error counts as ready.
 *
 * @see EventLoop#watch
 */
public final class Watch extends Handle {
  private final DescriptorWatch watch;

  /** Hears that a watched descriptor is ready. If it throws, the watch is closed. */
  @FunctionalInterface
  public interface Handler {
    /** At least one of the two is true, and only one that was asked for. */
    void onReady(boolean readable, boolean writable);
  }

  Watch(EventLoop owner, int fd, Handler handler) throws IOException {
    super(owner);
    watch =
        DescriptorWatch.start(
            owner.loop,
            fd,
            ready -> handler.onReady((ready & READABLE) != 0, (ready & WRITABLE) != 0));
  }

  /** Sets what to watch for. At first it is readability alone. */
  public void setInterest(boolean readable, boolean writable) {
    owner.loop.requireOwner("setInterest");
    watch.setInterest((readable ? READABLE : 0) | (writable ? WRITABLE : 0));
  }

  @Override
  public boolean isOpen() {
    return watch.isOpen();
  }

  /** Any thread. Stops watching. The descriptor stays open: it is still the caller's. */
  @Override
  public void close() {
    watch.close();
  }

  @Override
  Resource resource() {
    return watch;
  }
}

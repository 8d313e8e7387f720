package io.pollux.core.internal.poller;

import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Which thread may touch a loop: the one it was made for, or a host's while one has it. */
public final class Ownership {
  private final Thread maker;
  private final AtomicReference<@Nullable BooleanSupplier> host = new AtomicReference<>();

  Ownership(Thread maker) {
    this.maker = maker;
  }

  /** Any thread. */
  boolean isCallers() {
    BooleanSupplier isHostThread = host.get();
    return isHostThread == null ? Thread.currentThread() == maker : isHostThread.getAsBoolean();
  }

  /** Any thread. Returns false if a host has the loop already. */
  public boolean lendTo(BooleanSupplier isHostThread) {
    return host.compareAndSet(null, isHostThread);
  }

  /** Any thread. */
  public void takeBack() {
    host.set(null);
  }

  /** Any thread. */
  public boolean isLent() {
    return host.get() != null;
  }

  String describe() {
    return isLent() ? "its host's" : "\"" + maker.getName() + "\"";
  }
}

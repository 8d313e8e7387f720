package io.pollux.http.internal.stream;

import io.pollux.core.internal.control.MemoryAccount;
import java.io.InterruptedIOException;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A thread that waits for a streamed body. Its stack and the array that it reads or writes are kept
 * for the peer's sake, so they count against the peer's connection until this is closed.
 */
public final class BlockedThread implements AutoCloseable {
  /** About what a parked virtual thread keeps under a handler's frames. */
  private static final int STACK_BYTES = 8 * 1024;

  private final @Nullable MemoryAccount account;
  private final byte[] array;

  public BlockedThread(BodyBuffer buffer, byte[] array) {
    this.array = array;
    account = buffer.account();
    if (account != null) {
      account.addBuffered(ownBytes());
      if (mayBeShared()) {
        account.addShared(array);
      }
      account.enforce();
    }
  }

  public static IllegalStateException wouldHang() {
    return new IllegalStateException(
        "waiting for a streamed body would hang the loop: use Body.forEach or Body.fedBy");
  }

  /** Waits until {@code condition} runs what it is given. */
  public void await(Consumer<Runnable> condition) throws InterruptedIOException {
    CountDownLatch woken = new CountDownLatch(1);
    condition.accept(woken::countDown);
    try {
      woken.await();
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while waiting for a streamed body");
    }
  }

  private boolean mayBeShared() {
    return array.length > BodyBuffer.PIECE_BYTES_MAX;
  }

  private int ownBytes() {
    return STACK_BYTES + (mayBeShared() ? 0 : array.length);
  }

  @Override
  public void close() {
    if (account != null) {
      account.addBuffered(-ownBytes());
      if (mayBeShared()) {
        account.removeShared(array);
      }
    }
  }
}
